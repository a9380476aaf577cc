package dev.kiln.spark.dialect;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.io.Serializable;
import java.io.StringWriter;
import java.util.List;
import java.util.StringJoiner;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** What follows the colon in {@code column:path}, applied to JSON text. */
public record JsonPath(List<Step> steps) implements Serializable {
  private static final JsonFactory JSON = new JsonFactory();

  public enum Kind {
    /** {@code .name}, in any letter case. */
    NAME,
    /** {@code ['name']}, in this letter case. */
    EXACT_NAME,
    INDEX,
    /** {@code [*]}. */
    EVERY_ELEMENT
  }

  public record Step(Kind kind, String text) implements Serializable {
    public boolean isName() {
      return kind == Kind.NAME || kind == Kind.EXACT_NAME;
    }

    @Override
    public String toString() {
      return isName() ? "['" + text + "']" : "[" + text + "]";
    }
  }

  /** A string's own text, or the JSON of any other value. Null for none, and for broken JSON. */
  public @Nullable UTF8String extract(UTF8String json) throws IOException {
    try (JsonParser parser = JSON.createParser(json.toString())) {
      String found = parser.nextToken() == null ? null : select(parser, 0);
      if (found == null || found.equals("null") || parser.nextToken() != null) {
        return null;
      }
      return UTF8String.fromString(found.startsWith("\"") ? unquoted(found) : found);
    } catch (JsonProcessingException e) {
      return null;
    }
  }

  /** The path as Spark's variant functions take it. */
  @Override
  public String toString() {
    return steps.stream().map(Step::toString).collect(joining("", "$", ""));
  }

  /**
   * Reads the current value to its end, and returns the JSON of the part that the steps lead to.
   */
  private @Nullable String select(JsonParser parser, int depth) throws IOException {
    if (depth == steps.size()) {
      return copy(parser);
    }
    Step step = steps.get(depth);
    if (!parser.hasToken(step.isName() ? JsonToken.START_OBJECT : JsonToken.START_ARRAY)) {
      parser.skipChildren();
      return null;
    }
    return switch (step.kind()) {
      case NAME, EXACT_NAME -> selectField(parser, depth);
      case INDEX -> selectElement(parser, depth);
      case EVERY_ELEMENT -> selectElements(parser, depth);
    };
  }

  private @Nullable String selectField(JsonParser parser, int depth) throws IOException {
    Step step = steps.get(depth);
    String found = null;
    String matched = null;
    for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
      parser.nextToken();
      if (step.kind() == Kind.NAME
          ? !name.equalsIgnoreCase(step.text())
          : !name.equals(step.text())) {
        parser.skipChildren();
        continue;
      }
      if (matched != null && !matched.equals(name)) {
        throw new IllegalArgumentException(
            "The JSON has both %s and %s. Choose one with brackets, as in column:['%s']."
                .formatted(matched, name, name));
      }
      matched = name;
      found = select(parser, depth + 1);
    }
    return found;
  }

  private @Nullable String selectElement(JsonParser parser, int depth) throws IOException {
    long wanted = Long.parseLong(steps.get(depth).text());
    String found = null;
    for (long index = 0; parser.nextToken() != JsonToken.END_ARRAY; index++) {
      if (index == wanted) {
        found = select(parser, depth + 1);
      } else {
        parser.skipChildren();
      }
    }
    return found;
  }

  /** {@code [*][*]} gives one flat array. */
  private String selectElements(JsonParser parser, int depth) throws IOException {
    boolean flatten = depth + 1 < steps.size() && steps.get(depth + 1).kind() == Kind.EVERY_ELEMENT;
    StringJoiner elements = new StringJoiner(",", "[", "]");
    while (parser.nextToken() != JsonToken.END_ARRAY) {
      String element = select(parser, depth + 1);
      if (!flatten || element == null) {
        elements.add(requireNonNullElse(element, "null"));
      } else if (!element.equals("[]")) {
        elements.add(element.substring(1, element.length() - 1));
      }
    }
    return elements.toString();
  }

  /**
   * Numbers stay as they are written, where Jackson's own copy would take them through a double.
   */
  private static String copy(JsonParser parser) throws IOException {
    StringWriter text = new StringWriter();
    try (JsonGenerator writer = JSON.createGenerator(text)) {
      do {
        if (parser.currentToken().isNumeric()) {
          writer.writeNumber(parser.getText());
        } else {
          writer.copyCurrentEvent(parser);
        }
      } while (!writer.getOutputContext().inRoot() && parser.nextToken() != null);
    }
    return text.toString();
  }

  private static String unquoted(String string) throws IOException {
    try (JsonParser parser = JSON.createParser(string)) {
      return parser.nextTextValue();
    }
  }
}
