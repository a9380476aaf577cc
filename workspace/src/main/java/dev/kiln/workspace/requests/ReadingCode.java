package dev.kiln.workspace.requests;

import dev.kiln.dbfs.FileOperations;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.commons.text.StringEscapeUtils;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;

/** Writes the cell that reads a file or folder, by the extensions of the files. */
final class ReadingCode {
  private static final String CSV = "option(\"header\", true).option(\"inferSchema\", true).csv";
  private static final Map<String, String> READERS =
      Map.of(
          "csv", CSV,
          "tsv", "option(\"sep\", \"\\t\")." + CSV,
          "json", "json",
          "jsonl", "json",
          "parquet", "parquet",
          "orc", "orc",
          "avro", "format(\"avro\").load",
          "_delta_log", "format(\"delta\").load");

  private ReadingCode() {}

  static String of(FileOperations files, Path path) throws IOException {
    List<String> extensions =
        files.list(path).stream()
            .map(
                entry ->
                    entry
                        .getPath()
                        .getName()
                        .toLowerCase(Locale.ROOT)
                        .replaceFirst("\\.(gz|bz2|zst)$", "")
                        .replaceFirst(".*\\.", ""))
            .toList();
    String format =
        extensions.contains("_delta_log")
            ? "_delta_log"
            : extensions.stream().filter(READERS::containsKey).findFirst().orElse("");
    String reader = READERS.getOrDefault(format, "text");
    if (format.equals("json") && extensions.size() == 1 && isOneDocument(files, path)) {
      reader = "option(\"multiLine\", true).json";
    }
    // Spark would take these characters for wildcards.
    String literal =
        format.equals("_delta_log")
            ? path.toString()
            : path.toString().replaceAll("[*?\\[\\]{}\\\\]", "\\\\$0");
    return "var data = spark.read()."
        + reader
        + "(\""
        + StringEscapeUtils.escapeJava(literal)
        + "\");\ndisplay(data);";
  }

  private static boolean isOneDocument(FileOperations files, Path path) throws IOException {
    return files.status(path).filter(FileStatus::isFile).isPresent()
        && files.head(path, 100).text().matches("(?s)\\W{0,3}(\\[|\\{\\s*\\R).*");
  }
}
