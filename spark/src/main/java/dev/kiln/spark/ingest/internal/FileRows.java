package dev.kiln.spark.ingest.internal;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.concat;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.raise_error;
import static org.apache.spark.sql.functions.struct;
import static org.apache.spark.sql.functions.to_json;
import static org.apache.spark.sql.functions.when;

import dev.kiln.spark.sql.internal.SqlText;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.TypeCoercion;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Reads files into a schema by the names of their columns. Spark's readers turn what doesn't fit
 * into NULL. Here it is rescued into a column, or fails the read.
 */
final class FileRows {
  static final String METADATA = "_metadata";
  static final StructType METADATA_TYPE =
      StructType.fromDDL(
          "file_path STRING, file_name STRING, file_size LONG, file_modification_time TIMESTAMP");

  private static final String CORRUPT = "_corrupt_record";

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

  /**
   * The rows, with the schema's columns, then the rescued data if a name is given for it, and then
   * {@link #METADATA}. Without that name, other columns are left out, and a misfit fails the read.
   */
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

  /** As text, a variant's strings would lose their quotes, and binary values stay in Base64. */
  private StructField toRead(StructField found, StructType schema) {
    return Arrays.stream(schema.fields())
        .filter(
            wanted ->
                source.format().equals("json") && wanted.name().equalsIgnoreCase(found.name()))
        .filter(wanted -> wanted.dataType().typeName().matches("variant|binary"))
        .map(wanted -> DataTypes.createStructField(found.name(), wanted.dataType(), true))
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
    Column broken = source.isText() ? col(CORRUPT).isNotNull() : lit(false);
    Map<String, StructField> unused = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    Arrays.stream(written.fields()).forEach(field -> unused.put(field.name(), field));
    List<Column> columns = new ArrayList<>();
    Map<String, Column> misfits = new LinkedHashMap<>();
    for (StructField wanted : schema.fields()) {
      StructField found = unused.remove(wanted.name());
      if (found == null) {
        columns.add(lit(null).cast(wanted.dataType()).as(wanted.name()));
        continue;
      }
      Conversion conversion =
          Conversion.of(named(found.name()), found.dataType(), wanted.dataType(), source.options());
      columns.add(conversion.value().as(wanted.name()));
      misfits.put(found.name(), conversion.loses().or(broken));
    }
    if (source.format().equals("csv")
        && rescueColumn == null
        && !unused.isEmpty()
        && misfits.size() < schema.size()) {
      throw new IllegalArgumentException(
          "Columns go by name, and the header of %s has %s where the schema has %s. Use the header's names, or set rescuedDataColumn."
              .formatted(
                  group.files().get(0),
                  List.of(written.fieldNames()),
                  List.of(schema.fieldNames())));
    }
    unused
        .keySet()
        .forEach(
            name -> misfits.put(name, rescueColumn == null ? broken : named(name).isNotNull()));
    if (source.isText()) {
      misfits.put(CORRUPT, broken);
    }
    Column rescued = rescued(misfits);
    if (rescueColumn != null) {
      columns.add(rescued.as(rescueColumn));
    }
    columns.add(
        struct(
                Arrays.stream(METADATA_TYPE.fieldNames())
                    .map(name -> col(METADATA).getField(name).as(name))
                    .toArray(Column[]::new))
            .as(METADATA));
    return (rescueColumn == null ? byMode(rows, rescued) : rows)
        .select(columns.toArray(Column[]::new));
  }

  /** JSON of the values for which their conditions hold, or null if there are none. */
  private static Column rescued(Map<String, Column> misfits) {
    List<Column> values = new ArrayList<>();
    misfits.forEach((name, isMisfit) -> values.add(when(isMisfit, named(name)).as(name)));
    values.add(col(METADATA).getField("file_path").as("_file_path"));
    Column any =
        org.apache.spark.sql.functions.array_contains(
            org.apache.spark.sql.functions.array(
                Stream.concat(Stream.of(lit(false)), misfits.values().stream())
                    .toArray(Column[]::new)),
            true);
    return when(
        any, to_json(struct(values.toArray(Column[]::new)), Map.of("ignoreNullFields", "true")));
  }

  private Dataset<Row> byMode(Dataset<Row> rows, Column rescued) {
    String mode = source.options().getOrDefault("mode", "FAILFAST").toUpperCase(Locale.ROOT);
    Column failure =
        raise_error(
            concat(
                lit(
                    "A row doesn't fit the schema. To keep such values, set the option rescuedDataColumn. "),
                rescued));
    return switch (mode) {
      case "FAILFAST" ->
          rows.where(when(rescued.isNull(), true).otherwise(failure.cast("boolean")));
      case "DROPMALFORMED" -> rows.where(rescued.isNull());
      case "PERMISSIVE" -> rows;
      default ->
          throw new IllegalArgumentException(
              "The option mode is FAILFAST, DROPMALFORMED or PERMISSIVE, and not " + mode + ".");
    };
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

  private static Column named(String name) {
    return col(SqlText.quoteName(name));
  }

  private static StructField asText(StructField field) {
    return DataTypes.createStructField(field.name(), DataTypes.StringType, true);
  }
}
