package dev.kiln.spark.readfiles.internal;

import static org.apache.spark.sql.functions.coalesce;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.from_json;

import com.google.common.collect.Lists;
import com.google.common.collect.ObjectArrays;
import dev.kiln.spark.ingest.internal.Fitting;
import dev.kiln.spark.interop.internal.Scala;
import dev.kiln.spark.sheets.FilePart;
import dev.kiln.spark.sheets.Lines;
import dev.kiln.spark.sheets.Request;
import dev.kiln.spark.sheets.RowSource;
import dev.kiln.spark.sheets.Rows;
import dev.kiln.spark.sheets.Sheets;
import dev.kiln.spark.sheets.Typing;
import java.io.IOException;
import java.sql.Timestamp;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.avro.AvroFileFormat;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.binaryfile.BinaryFileFormat;
import org.apache.spark.sql.execution.datasources.orc.OrcFileFormat;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/** Reads listed files in their own format. */
record FileScans(
    SparkSession session,
    Configuration hadoop,
    Listing listing,
    Request request,
    Consumer<String> notes) {
  private static final String RECORD = "_record";

  /**
   * Rows with the columns that files and folders have, perhaps {@link RowSource#CORRUPT}, and the
   * metadata. A column whose type the user has named may still be text.
   *
   * @param brokenRow describes a row that is known to be corrupt
   */
  record Scan(Dataset<Row> rows, Optional<String> brokenRow) {}

  Scan scan() throws IOException {
    return switch (request.format()) {
      case "csv", "excel" -> ofSheets();
      case "json" -> ofJson();
      case "text" -> new Scan(lines("value"), Optional.empty());
      default -> new Scan(ofSparks(), Optional.empty());
    };
  }

  private Scan ofSheets() throws IOException {
    Sheets sheets =
        new Sheets(new Surveys(session, hadoop, request).of(listing.parts()), request, notes);
    Map<String, DataType> asked = request.types();
    List<String> names = new ArrayList<>(List.of(sheets.schema().fieldNames()));
    sheets.brokenRow().ifPresent(any -> names.add(RowSource.CORRUPT));
    Map<String, DataType> inferred =
        Arrays.stream(sheets.schema().fields())
            .filter(field -> !asked.containsKey(field.name()))
            .collect(Collectors.toMap(StructField::name, StructField::dataType));
    return new Scan(ofTexts(sheets, names, inferred), sheets.brokenRow());
  }

  private Dataset<Row> lines(String column) throws IOException {
    return ofTexts(
        Lines.of(new HadoopBytes(hadoop), listing.parts(), request), List.of(column), Map.of());
  }

  private Scan ofJson() throws IOException {
    Dataset<Row> lines = lines(RECORD);
    Map<String, String> options = request.options().forSpark();
    options.put("mode", "PERMISSIVE");
    options.putIfAbsent(
        "primitivesAsString",
        String.valueOf(!request.options().flag("inferColumnTypes").orElse(true)));
    StructType found =
        session.read().options(options).json(lines.select(RECORD).as(Encoders.STRING())).schema();
    Map<String, DataType> asked = request.types();
    // As text, so that what doesn't fit can be rescued.
    StructType written =
        DataTypes.createStructType(
            Arrays.stream(found.fields())
                .map(
                    field ->
                        asked.containsKey(field.name()) || !request.schema().isEmpty()
                            ? Fitting.jsonField(field.name(), asked.get(field.name()))
                            : field)
                .toList());
    Map<String, Column> columns = new LinkedHashMap<>();
    for (String name : written.fieldNames()) {
      columns.put(
          name.equalsIgnoreCase(Fitting.METADATA) ? name + "_2" : name, col(RECORD).getField(name));
    }
    for (String name : lines.drop(RECORD).columns()) {
      columns.merge(
          name,
          Fitting.named(name),
          (own, ofFolder) -> coalesce(own, ofFolder.try_cast(written.apply(name).dataType())));
    }
    Dataset<Row> rows =
        lines
            .withColumn(RECORD, from_json(col(RECORD), written, options))
            .select(
                columns.entrySet().stream()
                    .map(column -> column.getValue().as(column.getKey()))
                    .toArray(Column[]::new));
    if (!List.of(found.fieldNames()).contains(RowSource.CORRUPT)) {
      return new Scan(rows, Optional.empty());
    }
    return new Scan(
        rows,
        rows
            .where(col(RowSource.CORRUPT).isNotNull())
            .select(col(Fitting.METADATA + ".file_path"), col(RowSource.CORRUPT))
            .takeAsList(1)
            .stream()
            .map(
                row ->
                    row.get(0)
                        + " has a record that is no JSON object: "
                        + StringUtils.abbreviate(row.getString(1), 120)
                        + ".")
            .findFirst());
  }

  private Dataset<Row> ofSparks() {
    Map<String, String> options = request.options().forSpark();
    options.put("mergeSchema", "true");
    FileFormat format =
        switch (request.format()) {
          case "parquet" -> new ParquetFileFormat();
          case "orc" -> new OrcFileFormat();
          case "avro" -> new AvroFileFormat();
          default -> new BinaryFileFormat();
        };
    // Spark would take the schema of the first Avro file for that of all.
    List<List<FileStatus>> groups =
        request.format().equals("avro")
            ? Lists.partition(listing.files(), 1)
            : List.of(listing.files());
    StructType columns =
        groups.stream()
            .map(files -> format.inferSchema(session, Scala.map(options), Scala.seq(files)).get())
            .reduce((some, more) -> some.merge(more, false))
            .orElseGet(StructType::new);
    return ofFiles(format, columns.asNullable(), options, Map.of());
  }

  private Dataset<Row> ofTexts(RowSource source, List<String> names, Map<String, DataType> types)
      throws IOException {
    StructType texts =
        DataTypes.createStructType(
            names.stream()
                .map(name -> DataTypes.createStructField(name, DataTypes.StringType, true))
                .toList());
    return request.options().get("maxRows").isPresent()
        ? typed(firstRows(source, texts), types, List.of(folderColumns(texts).fieldNames()))
        : ofFiles(new RowFormat(source), texts, Map.of(), types);
  }

  /** On the driver, so that a preview needn't wait for the cores that a cell holds. */
  private Dataset<Row> firstRows(RowSource source, StructType texts) throws IOException {
    List<String> keys = List.of(folderColumns(texts).fieldNames());
    List<Row> rows = new ArrayList<>();
    for (FileStatus file : listing.files()) {
      Path path = file.getPath();
      Stream.Builder<Object> builder = Stream.builder();
      keys.forEach(key -> builder.add(listing.valueOf(file, key)));
      Object[] shared =
          builder
              .add(
                  RowFactory.create(
                      path.toUri().toString(),
                      path.getName(),
                      file.getLen(),
                      new Timestamp(file.getModificationTime())))
              .build()
              .toArray();
      try (Rows own =
          source.open(
              new HadoopBytes(hadoop),
              FilePart.whole(path.toString(), file.getLen()),
              List.of(texts.fieldNames()))) {
        for (var row = own.next(); row != null; row = own.next()) {
          rows.add(RowFactory.create(ObjectArrays.concat(row, shared, Object.class)));
        }
      }
    }
    return session.createDataFrame(
        rows,
        texts.merge(folderColumns(texts), false).add(Fitting.METADATA, Fitting.METADATA_TYPE));
  }

  private Dataset<Row> ofFiles(
      FileFormat format,
      StructType columns,
      Map<String, String> options,
      Map<String, DataType> types) {
    StructType ofFolders = folderColumns(columns);
    Dataset<Row> rows =
        session.baseRelationToDataFrame(
            new HadoopFsRelation(
                new ListedFiles(listing, ofFolders),
                ofFolders,
                columns,
                Option.empty(),
                format,
                Scala.map(options),
                session));
    return typed(
        rows.select(col("*"), rows.metadataColumn(Fitting.METADATA).as(Fitting.METADATA)),
        types,
        List.of(ofFolders.fieldNames()));
  }

  /** One whose name the files have too gets a mark, and serves where they lack a value. */
  private StructType folderColumns(StructType ofFiles) {
    return DataTypes.createStructType(
        listing.folderColumns().keySet().stream()
            .map(
                key ->
                    Arrays.stream(ofFiles.fieldNames()).anyMatch(key::equalsIgnoreCase)
                        ? key + Listing.SHADOWED
                        : key)
            .map(key -> DataTypes.createStructField(key, DataTypes.StringType, true))
            .toList());
  }

  /** Casts the texts of the files and of the folders to the types that were inferred for them. */
  private Dataset<Row> typed(
      Dataset<Row> rows, Map<String, DataType> ofFiles, List<String> folderKeys) {
    Map<String, DataType> types = new HashMap<>(ofFiles);
    Map<String, DataType> asked = request.types();
    listing
        .folderColumns()
        .forEach(
            (key, values) -> {
              if (folderKeys.contains(key)
                  && !asked.containsKey(key)
                  && request.options().flag("inferColumnTypes").orElse(true)) {
                types.put(key, Typing.ofPlain(values));
              }
            });
    Map<String, Column> columns = new LinkedHashMap<>();
    for (StructField field : rows.schema().fields()) {
      String name = field.name();
      DataType type = types.getOrDefault(name, field.dataType());
      Column own = types.containsKey(name) ? Fitting.named(name).cast(type) : Fitting.named(name);
      columns.put(
          name,
          folderKeys.stream()
              .filter((name + Listing.SHADOWED)::equalsIgnoreCase)
              .findFirst()
              .map(key -> coalesce(own, Fitting.named(key).cast(type)))
              .orElse(own)
              .as(name));
    }
    columns.keySet().removeIf(name -> name.endsWith(Listing.SHADOWED));
    return rows.select(columns.values().toArray(Column[]::new));
  }
}
