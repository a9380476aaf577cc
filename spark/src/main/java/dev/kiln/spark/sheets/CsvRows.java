package dev.kiln.spark.sheets;

import com.univocity.parsers.common.TextParsingException;
import com.univocity.parsers.csv.CsvParser;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.StringReader;
import org.apache.commons.io.input.SequenceReader;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/** The rows of separated values, by the parser that Spark uses. */
final class CsvRows implements Rows {
  /** The quotes aren't as the dialect has them. */
  static final class BadQuotes extends IllegalArgumentException {
    private static final long serialVersionUID = 1L;

    BadQuotes(String message) {
      super(message);
    }
  }

  /**
   * A last line of Kiln's own. The parser says nothing of an open quote, which would swallow this.
   */
  private static final String END = "\uffff";

  private final FilePart part;
  private final TextReader text;
  private final CsvParser parser;
  private final int skipped;

  CsvRows(Bytes bytes, FilePart part, CsvDialect dialect, ReadOptions options) throws IOException {
    this.part = part;
    parser = new CsvParser(dialect.settings(options));
    text = new TextReader(bytes, part, options);
    skipped = part.start() == 0 ? dialect.skippedLines() : 0;
    try {
      BufferedReader lines = new BufferedReader(text);
      for (int i = 0; i < skipped && lines.readLine() != null; i++) {
        text.endRow();
      }
      parser.beginParsing(new SequenceReader(lines, new StringReader("\n" + END + "\n")));
    } catch (IOException | RuntimeException e) {
      text.close();
      throw explained(e);
    }
  }

  @Override
  public @Nullable String @Nullable [] next() {
    long line = skipped + parser.getContext().currentLine() + 1;
    String[] row;
    try {
      row = parser.parseNext();
    } catch (TextParsingException e) {
      if (String.valueOf(e.getMessage()).contains("Unescaped quote")) {
        throw new BadQuotes(
            "%s has a stray quote in the row at line %d. If quotes are escaped by another character, set escape. If they are only text, set quote => ''."
                .formatted(part.file(), line));
      }
      throw e.getColumnIndex() >= CsvDialect.MAX_COLUMNS
          ? part.problem("has over 20,000 columns.")
          : explained(e);
    }
    text.endRow();
    if (row == null) {
      throw new BadQuotes(
          part.file() + " ends inside a quote. If quotes are only text, set quote => ''.");
    }
    return row.length > 0 && END.equals(row[0]) ? null : row;
  }

  @Override
  public void close() throws IOException {
    text.close();
  }

  /** The parser wraps what its input throws. */
  private RuntimeException explained(Exception failure) {
    Throwable cause = ExceptionUtils.getRootCause(failure);
    return cause instanceof IllegalArgumentException own
        ? own
        : new IllegalArgumentException(part.file() + " can't be read: " + cause, cause);
  }
}
