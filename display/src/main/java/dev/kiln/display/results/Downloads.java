package dev.kiln.display.results;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.spark.sql.functions.array;
import static org.apache.spark.sql.functions.array_join;
import static org.apache.spark.sql.functions.concat;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.regexp_replace;
import static org.apache.spark.sql.functions.replace;
import static org.apache.spark.sql.functions.when;

import dev.kiln.dbfs.DbfsPaths;
import dev.kiln.dbfs.FileOperations;
import dev.kiln.display.rows.Heading;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.IntFunction;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Column;

/** Writes all the rows of a table as one file in DBFS, from where the browser fetches it. */
public record Downloads(FileOperations files) {
  private static final Path FOLDER = DbfsPaths.parse("/tmp/.kiln-downloads");
  private static final Duration KEPT = Duration.ofHours(1);

  /** Gives the file's path. The format is csv, xlsx or parquet. */
  public String write(TableView table, String format) throws IOException {
    files.mkdirs(FOLDER);
    for (FileStatus earlier : files.list(FOLDER)) {
      if (earlier.isFile()
          && Instant.ofEpochMilli(earlier.getModificationTime())
              .plus(KEPT)
              .isBefore(Instant.now())) {
        files.remove(earlier.getPath(), false);
      }
    }
    Path parts = DbfsPaths.child(FOLDER, UUID.randomUUID().toString());
    Path file = parts.suffix("." + format);
    try {
      switch (format) {
        case "csv" -> writeCsv(table, parts, file);
        case "parquet" -> writeParquet(table, parts, file);
        case "xlsx" -> files.put(file, out -> WorkbookWriter.write(table, out), false);
        default -> throw new IllegalArgumentException("There is no download as " + format);
      }
    } finally {
      files.remove(parts, true);
    }
    return file.toString();
  }

  private void writeCsv(TableView table, Path parts, Path file) throws IOException {
    IntFunction<Column> field =
        i ->
            table.headings().get(i).kind() == Heading.Kind.NUMBER
                ? table.text(i)
                : csvField(table.text(i));
    Column line = array_join(array(table.eachColumn(field)), ",", "");
    table
        .rows()
        .select(line)
        .write()
        .option("lineSep", "\r\n")
        .option("compression", "none")
        .text(parts.toString());
    Column names =
        array_join(
            array(table.eachColumn(i -> csvField(lit(table.headings().get(i).name())))), ",");
    String header = table.rows().sparkSession().range(1).select(names).first().getString(0);
    files.put(
        file,
        out -> {
          // The mark tells Excel that the text is UTF-8.
          out.write(("\ufeff" + header + "\r\n").getBytes(UTF_8));
          for (Path part : partsIn(parts)) {
            try (InputStream in = files.open(part)) {
              in.transferTo(out);
            }
          }
        },
        false);
  }

  /**
   * As the extension writes one: an apostrophe keeps a spreadsheet from running the text as a
   * formula.
   */
  private static Column csvField(Column text) {
    Column inert = regexp_replace(text, "^(?=\\s*[=+\\-@]|[\\t\\r\\n])", "'");
    return when(
            text.rlike("\\A\\z|[\",;\\t\\r\\n]|\\A | \\z"),
            concat(lit("\""), replace(inert, lit("\""), lit("\"\"")), lit("\"")))
        .otherwise(inert);
  }

  private void writeParquet(TableView table, Path parts, Path file) throws IOException {
    Set<String> taken = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    Column[] columns =
        table.eachColumn(
            i -> {
              Heading heading = table.headings().get(i);
              Column value = heading.type().equals("void") ? table.text(i) : TableView.column(i);
              return value.alias(
                  taken.add(heading.name())
                      ? heading.name()
                      : heading.name() + " (column " + (i + 1) + ")");
            });
    table
        .rows()
        .select(columns)
        .coalesce(1)
        .write()
        .option("maxRecordsPerFile", 0)
        .parquet(parts.toString());
    files.move(partsIn(parts).get(0), file, false, progress -> {});
  }

  private List<Path> partsIn(Path folder) throws IOException {
    return files.list(folder).stream()
        .map(FileStatus::getPath)
        .filter(path -> path.getName().startsWith("part-"))
        .toList();
  }
}
