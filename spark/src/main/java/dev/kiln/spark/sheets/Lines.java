package dev.kiln.spark.sheets;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.StringWriter;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One text for each line, or for each JSON record. JSON is one record on each line, or any number
 * of documents, of which an array stands for its elements.
 *
 * @param splittable the files that may be cut at line ends
 */
public record Lines(ReadOptions options, boolean isJson, Set<String> splittable)
    implements RowSource {
  private static final int MAX_FIRST_LINE = 1 << 20;

  /** Spark's parser has the last word, by the options, on what these let through. */
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .enable(
              JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS,
              JsonReadFeature.ALLOW_JAVA_COMMENTS,
              JsonReadFeature.ALLOW_SINGLE_QUOTES,
              JsonReadFeature.ALLOW_TRAILING_COMMA)
          .disable(JsonWriteFeature.WRITE_NAN_AS_STRINGS)
          .build();

  private static final long LEAST_SPLIT_BYTES = 4 << 20;

  public static Lines of(Bytes bytes, List<FilePart> files, Request request) throws IOException {
    boolean isJson = request.format().equals("json");
    Set<String> splittable = new HashSet<>();
    for (FilePart file : files) {
      if (file.size() > LEAST_SPLIT_BYTES) {
        try (TextReader text = new TextReader(bytes, file, request.options())) {
          if (text.isSplittable() && (!isJson || hasRecordsInLines(new BufferedReader(text)))) {
            splittable.add(file.file());
          }
        }
      }
    }
    return new Lines(request.options(), isJson, splittable);
  }

  @Override
  public boolean isSplittable(String file) {
    return splittable.contains(file);
  }

  @Override
  public Rows open(Bytes bytes, FilePart part, List<String> columns) throws IOException {
    TextReader text = new TextReader(bytes, part, options);
    BufferedReader lines = new BufferedReader(text);
    JsonParser documents =
        isJson && part.isWhole() && !hasRecordsInLines(lines) ? JSON.createParser(lines) : null;
    return new Rows() {
      private final Deque<String> ofLine = new ArrayDeque<>();
      private long left = options.count("maxRows").map(Long::valueOf).orElse(Long.MAX_VALUE);

      @Override
      public @Nullable String @Nullable [] next() throws IOException {
        String value =
            left-- <= 0
                ? null
                : documents != null ? nextRecord(documents, part) : nextLine(lines, ofLine, part);
        text.endRow();
        return value == null ? null : columns.isEmpty() ? new String[0] : new String[] {value};
      }

      @Override
      public void close() throws IOException {
        text.close();
      }
    };
  }

  /**
   * Spark would take a line's first record, and pass over any others. Those wait in {@code rest}.
   */
  private @Nullable String nextLine(BufferedReader lines, Deque<String> rest, FilePart file)
      throws IOException {
    while (rest.isEmpty()) {
      String line = lines.readLine();
      if (line == null || !isJson || isAtMostOneObject(line.strip())) {
        return line;
      }
      try (JsonParser records = JSON.createParser(line)) {
        for (String record = nextRecord(records, file);
            record != null;
            record = nextRecord(records, file)) {
          rest.add(record);
        }
      } catch (IllegalArgumentException e) {
        rest.clear();
        return "(no JSON) " + line;
      }
    }
    return rest.remove();
  }

  /** False for a blank line, an array, or an object that something follows. */
  private static boolean isAtMostOneObject(String line) {
    boolean inString = false;
    for (int i = 0, depth = 0; i < line.length() - 1; i++) {
      char next = line.charAt(i);
      if (inString) {
        i += next == '\\' ? 1 : 0;
        inString = next != '"';
      } else {
        inString = next == '"';
        depth += next == '{' ? 1 : next == '}' ? -1 : 0;
        if (depth == 0 && next == '}') {
          return false;
        }
      }
    }
    return !line.isEmpty() && !line.startsWith("[");
  }

  /** Whether the first line is one whole object. It reads nothing away. */
  private static boolean hasRecordsInLines(BufferedReader text) throws IOException {
    text.mark(MAX_FIRST_LINE + 1);
    StringBuilder line = new StringBuilder();
    int next = text.read();
    for (int count = 1;
        next >= 0 && count < MAX_FIRST_LINE && (next != '\n' || line.isEmpty());
        count++) {
      if (!line.isEmpty() || !Character.isWhitespace(next)) {
        line.append((char) next);
      }
      next = text.read();
    }
    text.reset();
    try (JsonParser first = JSON.createParser(line.toString())) {
      return first.nextToken() == JsonToken.START_OBJECT
          && first.skipChildren().nextToken() == null;
    } catch (JacksonException e) {
      return false;
    }
  }

  private static @Nullable String nextRecord(JsonParser documents, FilePart file)
      throws IOException {
    try {
      JsonToken token = documents.nextToken();
      while (token == JsonToken.END_ARRAY
          || (token == JsonToken.START_ARRAY
              && documents.getParsingContext().getParent().inRoot())) {
        token = documents.nextToken();
      }
      if (token == null) {
        return null;
      }
      StringWriter record = new StringWriter();
      try (JsonGenerator copy = JSON.createGenerator(record)) {
        for (int depth = 0; ; token = documents.nextToken()) {
          // As written, since a double would round it.
          if (token.isNumeric()) {
            copy.writeNumber(documents.getText());
          } else {
            copy.copyCurrentEvent(documents);
          }
          depth += token.isStructStart() ? 1 : token.isStructEnd() ? -1 : 0;
          if (depth == 0) {
            break;
          }
        }
      }
      return record.toString();
    } catch (JacksonException e) {
      throw file.problem(
          "is not JSON at line "
              + documents.currentLocation().getLineNr()
              + ": "
              + e.getOriginalMessage());
    }
  }
}
