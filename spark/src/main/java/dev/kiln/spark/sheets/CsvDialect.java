package dev.kiln.spark.sheets;

import com.univocity.parsers.common.TextParsingException;
import com.univocity.parsers.csv.CsvFormat;
import com.univocity.parsers.csv.CsvParser;
import com.univocity.parsers.csv.CsvParserSettings;
import com.univocity.parsers.csv.UnescapedQuoteHandling;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Serializable;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * How a file of separated values is written.
 *
 * @param skippedLines those before the first that is parsed
 * @param splittable whether it can be cut at any line end
 */
record CsvDialect(String separator, char escape, int skippedLines, boolean splittable)
    implements Serializable {
  static final int MAX_COLUMNS = 20_000;

  private static final List<String> SEPARATORS = List.of(",", ";", "\t", "|");
  private static final Pattern DECLARED = Pattern.compile("(?i)\"?sep=(.)\"?[,;]*");
  private static final Pattern OF_SPARK = Pattern.compile("/part-\\d+-[^/]*[-.]c\\d+\\.csv[^/]*$");
  private static final int SAMPLE_CHARS = 1 << 20;

  /** How well a separator makes a table of a sample. */
  private record Fit(String separator, long rows, int columns) {}

  static CsvDialect of(Bytes bytes, FilePart file, ReadOptions options) throws IOException {
    try (TextReader text = new TextReader(bytes, file.whole(), options)) {
      BufferedReader lines = new BufferedReader(text);
      int skipped = options.count("skipRows").orElse(0);
      List<String> sample = new ArrayList<>();
      long chars = 0;
      for (Iterator<String> rest = lines.lines().skip(skipped).iterator();
          rest.hasNext() && sample.size() < Header.SAMPLE_ROWS && chars < SAMPLE_CHARS; ) {
        sample.add(rest.next());
        chars += sample.get(sample.size() - 1).length();
      }
      String first = sample.isEmpty() ? "" : sample.get(0);
      if (first.indexOf('\0') >= 0) {
        throw file.problem(
            "is not text in this encoding. Name its own, as in encoding => 'UTF-16LE', or its format.");
      }
      Matcher declared = DECLARED.matcher(first);
      boolean declares = declared.matches();
      String separator =
          options
              .get("sep", ".+", "at least one character")
              .map(given -> given.replace("\\t", "\t"))
              .orElseGet(
                  () ->
                      declares
                          ? declared.group(1)
                          : separatorOf(String.join("\n", sample), file, options));
      return new CsvDialect(
          separator,
          options
              .character("escape")
              .orElse(OF_SPARK.matcher(file.file()).find() ? '\\' : quoteOf(options)),
          skipped + (declares ? 1 : 0),
          text.isSplittable());
    }
  }

  CsvDialect unsplit() {
    return new CsvDialect(separator, escape, skippedLines, false);
  }

  /** Spreadsheets double a quote, and Spark puts a backslash before it. */
  CsvDialect withOtherEscape(ReadOptions options) {
    return new CsvDialect(
        separator, escape == '\\' ? quoteOf(options) : '\\', skippedLines, splittable);
  }

  CsvParserSettings settings(ReadOptions options) {
    CsvParserSettings settings = new CsvParserSettings();
    CsvFormat format = settings.getFormat();
    format.setDelimiter(separator);
    format.setLineSeparator("\n");
    format.setQuote(quoteOf(options));
    format.setQuoteEscape(escape);
    format.setComment(options.character("comment").orElse('\0'));
    settings.setCommentProcessingEnabled(format.getComment() != '\0');
    settings.setIgnoreLeadingWhitespaces(options.flag("ignoreLeadingWhiteSpace").orElse(true));
    settings.setIgnoreTrailingWhitespaces(options.flag("ignoreTrailingWhiteSpace").orElse(true));
    settings.setUnescapedQuoteHandling(UnescapedQuoteHandling.RAISE_ERROR);
    settings.setSkipEmptyLines(false);
    // So that null is only what the parser pads a short row with.
    settings.setNullValue("");
    settings.setEmptyValue("");
    settings.setMaxColumns(MAX_COLUMNS + 1);
    settings.setMaxCharsPerColumn(-1);
    settings.setInputBufferSize(1 << 15);
    settings.setReadInputOnSeparateThread(false);
    settings.setErrorContentLength(100);
    return settings;
  }

  private static char quoteOf(ReadOptions options) {
    return options.character("quote").orElse('"');
  }

  private static String separatorOf(String sample, FilePart file, ReadOptions options) {
    if (FilePart.extensionOf(file.file()).matches("tsv|tab")) {
      return "\t";
    }
    Comparator<Fit> better =
        Comparator.comparingLong(Fit::rows).thenComparingInt(Fit::columns).reversed();
    List<Fit> fits =
        SEPARATORS.stream()
            .filter(sample::contains)
            .map(each -> fit(each, sample, options))
            .filter(fit -> fit.rows() > 0)
            .sorted(better)
            .toList();
    if (fits.size() > 1 && better.compare(fits.get(0), fits.get(1)) == 0) {
      throw file.problem(
          "may be separated by '%s' or by '%s'. Set the option sep."
              .formatted(fits.get(0).separator(), fits.get(1).separator()));
    }
    return fits.isEmpty() ? "," : fits.get(0).separator();
  }

  /** Counts the rows that have several values, and no more than the header. Most must. */
  private static Fit fit(String separator, String sample, ReadOptions options) {
    CsvParserSettings settings =
        new CsvDialect(separator, quoteOf(options), 0, false).settings(options);
    settings.setUnescapedQuoteHandling(UnescapedQuoteHandling.STOP_AT_DELIMITER);
    List<@Nullable String[]> rows;
    try {
      rows = new CsvParser(settings).parseAll(new StringReader(sample));
    } catch (TextParsingException e) {
      // Too many columns, which reading will report.
      return new Fit(separator, 1, MAX_COLUMNS);
    }
    int at = Header.positionIn(rows);
    int columns = at < rows.size() ? Header.widthOf(rows.get(at)) : 0;
    List<@Nullable String[]> table =
        rows.stream().skip(at).filter(row -> Header.extentOf(row) > 0).toList();
    long several = table.stream().filter(row -> Header.widthOf(row) > 1).count();
    long fitting =
        table.stream()
            .filter(row -> Header.widthOf(row) > 1 && Header.extentOf(row) <= columns)
            .count();
    return new Fit(separator, 2 * several >= table.size() ? fitting : 0, columns);
  }
}
