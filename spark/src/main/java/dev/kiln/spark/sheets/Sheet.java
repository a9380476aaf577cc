package dev.kiln.spark.sheets;

import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The table in one file.
 *
 * @param dialect null for a workbook
 */
record Sheet(@Nullable CsvDialect dialect, Header header) implements Serializable {
  static Sheet of(
      Bytes bytes,
      FilePart file,
      @Nullable CsvDialect dialect,
      Request request,
      Consumer<String> notify)
      throws IOException {
    try (Rows rows = allRows(bytes, file.whole(), dialect, request.options())) {
      if (rows instanceof WorkbookRows workbook
          && workbook.sheetNames().size() > 1
          && request.options().get("sheet").isEmpty()) {
        notify.accept(
            "%s has the sheets %s. This is %s; set sheet for another."
                .formatted(file.file(), workbook.sheetNames(), workbook.sheetName()));
      }
      List<@Nullable String[]> sample = new ArrayList<>();
      for (var row = rows.next();
          row != null;
          row = sample.size() < Header.SAMPLE_ROWS ? rows.next() : null) {
        sample.add(row);
      }
      return new Sheet(
          dialect, Header.of(sample, file, request.options(), request.schemaNames(), notify));
    }
  }

  /** The rows below the header that aren't blank. A missing value is null. */
  Rows data(Bytes bytes, FilePart part, ReadOptions options) throws IOException {
    String missing = options.get("nullValue").orElse("");
    long limit = options.count("maxRows").map(Long::valueOf).orElse(Long.MAX_VALUE);
    Rows all = allRows(bytes, part, dialect, options);
    return new Rows() {
      private int toSkip = part.start() == 0 ? header.rows() : 0;
      private long count;

      @Override
      public @Nullable String @Nullable [] next() throws IOException {
        var row = count++ < limit ? all.next() : null;
        while (row != null && (toSkip > 0 || Header.extentOf(row) == 0)) {
          toSkip = Math.max(0, toSkip - 1);
          row = all.next();
        }
        for (int i = 0; row != null && i < row.length; i++) {
          if (row[i] != null && (row[i].isEmpty() || missing.equals(row[i]))) {
            row[i] = null;
          }
        }
        return row;
      }

      @Override
      public void close() throws IOException {
        all.close();
      }
    };
  }

  /** In CSV, a value too many means that the others may have shifted. */
  boolean isBroken(@Nullable String[] row) {
    return dialect != null
        && row.length > header.names().size()
        && !header.names().isEmpty()
        && Header.extentOf(row) > header.names().size();
  }

  private static Rows allRows(
      Bytes bytes, FilePart part, @Nullable CsvDialect dialect, ReadOptions options)
      throws IOException {
    return dialect == null
        ? new WorkbookRows(bytes, part, options)
        : new CsvRows(bytes, part, dialect, options);
  }
}
