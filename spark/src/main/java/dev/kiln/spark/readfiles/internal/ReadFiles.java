package dev.kiln.spark.readfiles.internal;

import com.google.common.collect.Maps;
import dev.kiln.dbfs.DbfsPaths;
import dev.kiln.dbfs.FileOperations;
import dev.kiln.home.Unchecked;
import dev.kiln.spark.ingest.internal.Fitting;
import dev.kiln.spark.interop.internal.Plans;
import dev.kiln.spark.interop.internal.Scala;
import dev.kiln.spark.log.Notices;
import dev.kiln.spark.sheets.FilePart;
import dev.kiln.spark.sheets.ReadOptions;
import dev.kiln.spark.sheets.Request;
import dev.kiln.spark.sheets.RowSource;
import dev.kiln.spark.sheets.Sheets;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.TableFunctionRegistry;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedArgumentExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * The table function {@code read_files}. It finds the files, their format and their columns when it
 * is called.
 */
public final class ReadFiles {
  private static final String NAME = "read_files";
  private static final String RESCUED = "_rescued_data";
  private static final String USAGE =
      "read_files takes a path and constant options, as in read_files('/a.csv', sep => ';').";

  /** With {@code maxRows}, no more files than these are opened. */
  private static final int SAMPLED_FILES = 10;

  /** What was read, as what, and what the user should know about it. */
  public record Result(Dataset<Row> rows, String format, List<String> notes) {}

  private ReadFiles() {}

  /** Among Spark's own, so that views may use it. */
  public static void register() {
    TableFunctionRegistry.builtin()
        .createOrReplaceTempFunction(NAME, arguments -> call(Scala.list(arguments)), "built-in");
  }

  /** Reads, and shows the notes in the running cell. */
  public static Dataset<Row> rows(SparkSession session, String path, Map<String, ?> options) {
    Result result = Unchecked.get(() -> read(session, path, options));
    result.notes().forEach(note -> Notices.LOG.warn("{}", note));
    return result.rows();
  }

  public static Result read(SparkSession session, String path, Map<String, ?> given)
      throws IOException {
    ReadOptions options =
        new ReadOptions(
            Maps.transformValues(
                given,
                value ->
                    value instanceof StructType schema ? schema.toDDL() : String.valueOf(value)));
    Configuration hadoop = session.sessionState().newHadoopConf();
    FileOperations store = new FileOperations(hadoop);
    Path root = qualified(path, hadoop);
    Optional<Integer> maxRows = options.count("maxRows");
    Optional<String> asked = Formats.given(options);
    Optional<String> table =
        asked.equals(Optional.of("binaryfile"))
            ? Optional.empty()
            : TableFolders.formatOf(store, root);
    List<String> notes = new ArrayList<>();
    Dataset<Row> rows;
    String format;
    if (table.isPresent()) {
      format = table.get();
      rows = TableFolders.read(session, store, root, format);
      if (Stream.of("schema", "schemaHints", "pathGlobFilter")
          .anyMatch(name -> options.get(name).isPresent())) {
        throw new IllegalArgumentException(
            root
                + " is a table, with a schema and files of its own. Choose and cast its columns with SELECT.");
      }
    } else {
      if (asked.filter(name -> name.matches("delta|iceberg")).isPresent()) {
        throw new IllegalArgumentException(
            root + " is not the folder of a table in the format " + asked.get() + ".");
      }
      Listing listing = Listing.of(session, store, root, options);
      format = Formats.of(listing, new HadoopBytes(hadoop), options);
      if (format.matches("parquet|orc|avro")
          && store.status(root).filter(FileStatus::isFile).isEmpty()) {
        TableFolders.refuseWithin(store, root);
      }
      Request request = Request.of(format, options);
      if (maxRows.isPresent() && listing.files().size() > SAMPLED_FILES) {
        notes.add(
            "These rows are from the first "
                + SAMPLED_FILES
                + " of "
                + listing.files().size()
                + " files.");
      }
      FileScans.Scan scan =
          new FileScans(
                  session,
                  hadoop,
                  maxRows.isPresent() ? listing.first(SAMPLED_FILES) : listing,
                  request,
                  notes::add)
              .scan();
      if (request.schema().isEmpty()
          && (listing.files().isEmpty() || scan.rows().columns().length == 1)) {
        throw new IllegalArgumentException(
            root
                + " has no data, so its columns aren't known. To get an empty table, give a schema.");
      }
      for (String hinted : request.hints().fieldNames()) {
        if (Arrays.stream(scan.rows().columns()).noneMatch(hinted::equalsIgnoreCase)) {
          notes.add("No file has the column " + hinted + " of schemaHints, so it is all NULL.");
        }
      }
      rows = fitted(scan, request, listing.folderColumns().keySet());
    }
    return new Result(maxRows.map(rows::limit).orElse(rows), format, notes);
  }

  /** The names of a workbook's sheets. */
  public static List<String> sheetsOf(SparkSession session, String path) throws IOException {
    Configuration hadoop = session.sessionState().newHadoopConf();
    List<FilePart> files =
        Listing.of(
                session,
                new FileOperations(hadoop),
                qualified(path, hadoop),
                new ReadOptions(Map.of()))
            .parts();
    return files.isEmpty() ? List.of() : Sheets.namesIn(new HadoopBytes(hadoop), files.get(0));
  }

  private static LogicalPlan call(List<Expression> arguments) {
    Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (Expression argument : arguments) {
      Expression value =
          argument instanceof NamedArgumentExpression named ? named.value() : argument;
      String name = argument instanceof NamedArgumentExpression named ? named.key() : "path";
      Object constant = value.foldable() ? value.eval(null) : null;
      if (constant == null || options.put(name, constant.toString()) != null) {
        throw new IllegalArgumentException(
            USAGE + " Here " + name + " is NULL, not constant, or given twice.");
      }
    }
    String path =
        Optional.ofNullable(options.remove("path"))
            .orElseThrow(() -> new IllegalArgumentException(USAGE));
    return rows(SparkSession.active(), path, options).queryExecution().analyzed();
  }

  /** As Spark takes a path: a relative one is beside the notebook. */
  private static Path qualified(String path, Configuration hadoop) throws IOException {
    Path typed =
        path.startsWith("/") || path.startsWith("dbfs:") || path.isEmpty()
            ? DbfsPaths.parse(path)
            : new Path(path);
    return typed.getFileSystem(hadoop).makeQualified(typed);
  }

  private static Dataset<Row> fitted(FileScans.Scan scan, Request request, Set<String> folderKeys) {
    ReadOptions options = request.options();
    Optional<String> mode = options.get("mode");
    boolean permits = mode.filter("PERMISSIVE"::equalsIgnoreCase).isPresent();
    boolean rescues =
        permits
            || (mode.isEmpty()
                && !request.types().isEmpty()
                && options.get("schemaEvolutionMode").filter("none"::equalsIgnoreCase).isEmpty());
    String rescueColumn = options.get("rescuedDataColumn").orElse(rescues ? RESCUED : null);
    if (scan.brokenRow().isPresent()
        && rescueColumn == null
        && mode.filter("DROPMALFORMED"::equalsIgnoreCase).isEmpty()) {
      throw new IllegalArgumentException(
          scan.brokenRow().get()
              + " To keep such rows in _rescued_data, set mode => 'PERMISSIVE'.");
    }
    Dataset<Row> rows = scan.rows();
    if (rescueColumn != null || mode.isPresent() || !request.types().isEmpty()) {
      boolean isJson = request.format().equals("json");
      rows =
          new Fitting(
                  schemaOf(rows, request, folderKeys, rescueColumn),
                  rescueColumn,
                  mode.orElse("FAILFAST"),
                  isJson ? options.forSpark() : Map.of())
              .apply(rows);
    }
    return Plans.dataset(
        rows.sparkSession(), Plans.hide(rows.queryExecution().analyzed(), Fitting.METADATA));
  }

  /** The columns of folders follow those of a given schema, as in Spark. */
  private static StructType schemaOf(
      Dataset<Row> rows, Request request, Set<String> folderKeys, @Nullable String rescueColumn) {
    Map<String, StructField> byName = new LinkedHashMap<>();
    Function<StructField, String> key = field -> field.name().toLowerCase(Locale.ROOT);
    Arrays.stream(request.schema().fields()).forEach(field -> byName.put(key.apply(field), field));
    Arrays.stream(rows.schema().fields())
        .filter(field -> request.schema().isEmpty() || folderKeys.contains(field.name()))
        .forEach(field -> byName.putIfAbsent(key.apply(field), field));
    Arrays.stream(request.hints().fields()).forEach(field -> byName.put(key.apply(field), field));
    byName
        .values()
        .removeIf(
            field ->
                Stream.of(Fitting.METADATA, RowSource.CORRUPT, rescueColumn)
                    .anyMatch(field.name()::equalsIgnoreCase));
    return new StructType(byName.values().toArray(StructField[]::new));
  }
}
