package dev.kiln.spark.ingest.internal;

import dev.kiln.home.Unchecked;
import dev.kiln.spark.interop.internal.Plans;
import dev.kiln.spark.interop.internal.Scala;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;

/**
 * Files to load, and how to read them.
 *
 * @param root the path that the user named
 * @param patterns the files and folders to take, at or below the root
 * @param options for Spark's reader, in any letter case
 */
public record FileSet(
    String root, List<String> patterns, String format, Map<String, String> options) {
  private static final List<String> FORMATS =
      List.of("csv", "json", "parquet", "avro", "orc", "text", "binaryfile");

  public FileSet {
    format = format.toLowerCase(Locale.ROOT);
    if (!FORMATS.contains(format)) {
      throw new IllegalArgumentException(
          "Kiln loads the formats " + FORMATS + ", and not " + format + ".");
    }
    Map<String, String> anyCase = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    anyCase.putAll(options);
    options = anyCase;
  }

  /** The files that are there now, in name order. An empty one may still be being written. */
  List<String> list(SparkSession session) {
    DataFrameReader lister =
        session.read().format("binaryFile").option("recursiveFileLookup", true);
    Stream.of("pathGlobFilter", "modifiedAfter", "modifiedBefore")
        .filter(options::containsKey)
        .forEach(key -> lister.option(key, options.get(key)));
    return filesOf(lister.load(patterns.toArray(String[]::new)));
  }

  /** The files behind a plain read. */
  static List<String> filesOf(Dataset<Row> read) {
    return Scala.list(
            relationOf(read).location().listFiles(Scala.seq(List.of()), Scala.seq(List.of())))
        .stream()
        .flatMap(folder -> Scala.list(folder.files()).stream())
        .filter(file -> file.getLen() > 0)
        .map(file -> file.getPath().toString())
        .sorted()
        .toList();
  }

  static HadoopFsRelation relationOf(Dataset<Row> read) {
    return Plans.filesOf(read.queryExecution().analyzed()).orElseThrow();
  }

  boolean isText() {
    return format.equals("csv") || format.equals("json");
  }

  boolean isOn(String option) {
    return Boolean.parseBoolean(options.get(option));
  }

  /**
   * A reader for some of the files, by their literal names, with the columns of {@code key=value}
   * folders.
   */
  DataFrameReader reader(SparkSession session) {
    Map<String, String> sparks = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    sparks.putAll(options);
    List.of("mergeSchema", "rescuedDataColumn", "mode", "path").forEach(sparks::remove);
    DataFrameReader reader = session.read().format(format).option("__globPaths__", false);
    if (format.equals("parquet") || format.equals("orc")) {
      reader.option("mergeSchema", true);
    }
    Path folder = new Path(root);
    if (Unchecked.get(() -> isFolder(session, folder))) {
      reader.option("basePath", root);
    }
    // Spark would take the columns of every CSV file by position, whatever its header says.
    return reader.option("enforceSchema", false).options(sparks);
  }

  /** The files in groups that have the same columns, as far as their first lines tell. */
  Collection<List<String>> groups(SparkSession session, List<String> files) {
    if (!format.equals("csv") || !isOn("header")) {
      return List.of(files);
    }
    Configuration hadoop = session.sessionState().newHadoopConf();
    return files.stream()
        .collect(
            Collectors.groupingBy(
                file -> Unchecked.get(() -> firstLine(hadoop, file)),
                LinkedHashMap::new,
                Collectors.toList()))
        .values();
  }

  private static boolean isFolder(SparkSession session, Path path) throws IOException {
    var files = path.getFileSystem(session.sessionState().newHadoopConf());
    return files.exists(path) && files.getFileStatus(path).isDirectory();
  }

  private static String firstLine(Configuration hadoop, String file) throws IOException {
    InputStream bytes =
        org.apache.spark.sql.execution.datasources.CodecStreams.createInputStream(
            hadoop, new Path(file));
    // Lines are only compared, so any encoding that keeps all bytes will do.
    try (BufferedReader text =
        new BufferedReader(
            new InputStreamReader(bytes, java.nio.charset.StandardCharsets.ISO_8859_1))) {
      return text.lines().filter(line -> !line.isBlank()).findFirst().orElse("");
    }
  }
}
