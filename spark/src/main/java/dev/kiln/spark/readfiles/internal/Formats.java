package dev.kiln.spark.readfiles.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Map.entry;

import dev.kiln.spark.sheets.Bytes;
import dev.kiln.spark.sheets.FilePart;
import dev.kiln.spark.sheets.ReadOptions;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Tells the format of files by their names, or else by their first bytes. */
final class Formats {
  private static final Map<String, String> BY_EXTENSION =
      Map.ofEntries(
          entry("csv", "csv"),
          entry("tsv", "csv"),
          entry("tab", "csv"),
          entry("psv", "csv"),
          entry("json", "json"),
          entry("jsonl", "json"),
          entry("ndjson", "json"),
          entry("xlsx", "excel"),
          entry("xlsm", "excel"),
          entry("xls", "excel"),
          entry("parquet", "parquet"),
          entry("orc", "orc"),
          entry("avro", "avro"));

  private static final Map<String, String> BY_START =
      Map.of("PAR1", "parquet", "ORC", "orc", "Obj\1", "avro");

  private Formats() {}

  static Optional<String> byName(String name) {
    return Optional.ofNullable(BY_EXTENSION.get(FilePart.extensionOf(name)));
  }

  static Optional<String> given(ReadOptions options) {
    return options
        .get(
            "format",
            "csv|tsv|json|excel|xlsx?|parquet|orc|avro|text|binaryFile|delta|iceberg",
            "csv, json, excel, parquet, orc, avro, text, binaryFile, delta or iceberg")
        .map(name -> name.toLowerCase(Locale.ROOT))
        .map(name -> BY_EXTENSION.getOrDefault(name, name));
  }

  static String of(Listing listing, Bytes bytes, ReadOptions options) throws IOException {
    Optional<String> given = given(options);
    if (given.filter(format -> format.matches("text|binaryfile")).isPresent()) {
      return given.get();
    }
    List<FilePart> files = listing.parts();
    for (FilePart file : files) {
      if (FilePart.extensionOf(file.file())
          .matches("zip|7z|tar|tgz|rar|xlsb|ods|numbers|pdf|png|jpe?g|gif")) {
        throw file.problem(
            "is in no format that read_files has. Unpack it or save it as .xlsx or CSV. In a folder, choose files with pathGlobFilter.");
      }
    }
    List<String> named =
        files.stream().flatMap(file -> byName(file.file()).stream()).distinct().toList();
    if (named.size() > 1) {
      throw new IllegalArgumentException(
          listing.root()
              + " has files in the formats "
              + named
              + ". Choose some, as in pathGlobFilter => '*.csv'.");
    }
    if (given.isPresent() || !named.isEmpty() || files.isEmpty()) {
      return given.or(() -> named.stream().findFirst()).orElse("text");
    }
    try (InputStream in = bytes.open(files.get(0))) {
      String start = new String(in.readNBytes(4), ISO_8859_1);
      boolean isTable =
          Stream.of("sep", "header", "schema").anyMatch(name -> options.get(name).isPresent());
      return BY_START.entrySet().stream()
          .filter(
              magic ->
                  start.startsWith(magic.getKey())
                      && (magic.getKey().length() == 4 || !start.matches("\\p{Print}*")))
          .map(Map.Entry::getValue)
          .findFirst()
          .orElse(isTable ? "csv" : "text");
    }
  }
}
