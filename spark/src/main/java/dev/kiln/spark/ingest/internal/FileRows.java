package dev.kiln.spark.ingest.internal;

import static dev.kiln.spark.sheets.RowSource.CORRUPT;
import static org.apache.spark.sql.functions.col;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.TypeCoercion;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Reads files with Spark's readers, as they are written, and then gives them a {@link Fitting}. */
final class FileRows {

  /** Files with the same columns, as they are written: as text, in CSV and JSON. */
  private record Group(List<String> files, List<StructField> columns) {}

  private final SparkSession session;
  private final FileSet source;
  private final List<String> files;
  private @Nullable List<Group> groups;

  FileRows(SparkSession session, FileSet source, List<String> files) {
    this.session = session;
    this.source = source;
    this.files = files;
  }

  /** All the files' columns, in the order met. */
  StructType schema(boolean inferTypes) {
    Stream<StructField> found =
        inferTypes
            ? source.groups(session, files).stream()
                .flatMap(
                    group ->
                        columnsOf(
                            source
                                .reader(session)
                                .option("inferSchema", true)
                                .load(group.toArray(String[]::new)))
                            .stream())
            : groups().stream().flatMap(group -> group.columns().stream());
    Map<String, StructField> byName = new LinkedHashMap<>();
    found.forEach(
        field -> byName.merge(field.name().toLowerCase(Locale.ROOT), field, FileRows::wider));
    return new StructType(byName.values().toArray(StructField[]::new));
  }

  boolean hasNoNames() {
    return source.format().equals("csv") && !source.isOn("header");
  }

  /** The rows, as {@link Fitting#apply} gives them. */
  Dataset<Row> read(StructType schema, @Nullable String rescueColumn) {
    List<Group> all =
        hasNoNames()
            ? List.of(
                new Group(files, Arrays.stream(schema.fields()).map(FileRows::asText).toList()))
            : groups();
    return all.stream()
        .map(group -> convert(group, schema, rescueColumn))
        .reduce(Dataset::union)
        .orElseThrow();
  }

  private List<Group> groups() {
    if (groups == null) {
      groups = source.groups(session, files).stream().map(this::open).toList();
    }
    return groups;
  }

  /** A folder's name is text too: its type would be guessed from these files alone. */
  private Group open(List<String> group) {
    Dataset<Row> rows =
        source.reader(session).option("inferSchema", false).load(group.toArray(String[]::new));
    List<String> ofFolders = List.of(FileSet.relationOf(rows).partitionSchema().fieldNames());
    return new Group(
        group,
        columnsOf(rows).stream()
            .map(
                field ->
                    source.isText() || ofFolders.contains(field.name()) ? asText(field) : field)
            .toList());
  }

  private StructField toRead(StructField found, StructType schema) {
    return Arrays.stream(schema.fields())
        .filter(
            wanted ->
                source.format().equals("json") && wanted.name().equalsIgnoreCase(found.name()))
        .map(wanted -> Fitting.jsonField(found.name(), wanted.dataType()))
        .findFirst()
        .orElse(found);
  }

  private Dataset<Row> convert(Group group, StructType schema, @Nullable String rescueColumn) {
    StructType written =
        DataTypes.createStructType(
            group.columns().stream().map(field -> toRead(field, schema)).toList());
    Dataset<Row> rows =
        source
            .reader(session)
            .schema(source.isText() ? written.add(CORRUPT, DataTypes.StringType) : written)
            .load(group.files().toArray(String[]::new));
    long shared =
        Arrays.stream(written.fieldNames())
            .filter(name -> Arrays.stream(schema.fieldNames()).anyMatch(name::equalsIgnoreCase))
            .count();
    if (source.format().equals("csv")
        && rescueColumn == null
        && shared < written.size()
        && shared < schema.size()) {
      throw new IllegalArgumentException(
          "Columns go by name, and the header of %s has %s where the schema has %s. Use the header's names, or set rescuedDataColumn."
              .formatted(
                  group.files().get(0),
                  List.of(written.fieldNames()),
                  List.of(schema.fieldNames())));
    }
    return new Fitting(
            schema,
            rescueColumn,
            source.options().getOrDefault("mode", "FAILFAST"),
            source.options())
        .apply(rows.select(col("*"), col(Fitting.METADATA)));
  }

  private static List<StructField> columnsOf(Dataset<Row> rows) {
    return Arrays.stream(rows.schema().fields())
        .filter(field -> !field.name().equals(CORRUPT))
        .toList();
  }

  private static StructField wider(StructField first, StructField second) {
    DataType type =
        TypeCoercion.findTightestCommonType()
            .apply(first.dataType(), second.dataType())
            .getOrElse(() -> DataTypes.StringType);
    return DataTypes.createStructField(first.name(), type, true);
  }

  private static StructField asText(StructField field) {
    return DataTypes.createStructField(field.name(), DataTypes.StringType, true);
  }
}
