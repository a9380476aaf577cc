package dev.kiln.formats;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Turns the results that Databricks saved into outputs, with values written as Kiln writes them.
 */
final class SavedResults {
  private static final JsonNodeFactory JSON = JsonNodeFactory.instance;
  private static final Pattern NUMBER_TYPE =
      Pattern.compile("byte|short|integer|long|float|double|decimal.*");
  private static final Pattern TIMESTAMP =
      Pattern.compile("(.{10})T(.{8})(?:\\.(\\d*?)0*)?(?:Z|\\+00:?00)?");

  private SavedResults() {}

  static void addTo(NotebookCell cell, JsonNode results) {
    JsonNode data = results.path("data");
    switch (results.path("type").asText()) {
      case "listResults" -> data.forEach(each -> addTo(cell, each));
      case "table" -> addTable(cell, results);
      case "html", "htmlSandbox" -> display(cell, "text/html", data.asText());
      case "raw", "ansi", "exit" -> display(cell, "text/plain", data.asText());
      case "image" -> {
        if (data.asText().startsWith("data:image/png;base64,")) {
          display(cell, "image/png", data.asText().substring("data:image/png;base64,".length()));
        }
      }
      case "jupyter" -> cell.outputs().add(data);
      default -> {}
    }
  }

  private static void addTable(NotebookCell cell, JsonNode results) {
    if (results.path("schema").isEmpty()) {
      display(cell, "text/plain", "OK");
      return;
    }
    ObjectNode table = JSON.objectNode();
    ArrayNode columns = table.putArray("columns");
    List<JsonNode> types = new ArrayList<>();
    for (JsonNode column : results.path("schema")) {
      JsonNode type = typeOf(column.path("type"));
      types.add(type);
      String name = type.isTextual() ? type.asText() : type.path("type").asText();
      String kind =
          NUMBER_TYPE.matcher(name).matches()
              ? "number"
              : name.matches("date|timestamp.*") ? "time" : "text";
      columns
          .addObject()
          .put("name", column.path("name").asText())
          .put("type", name)
          .put("kind", kind);
    }
    ArrayNode rows = table.putArray("rows");
    for (JsonNode saved : results.path("data")) {
      ArrayNode row = rows.addArray();
      IntStream.range(0, types.size())
          .forEach(i -> row.add(saved.path(i).isNull() ? null : text(saved.path(i), types.get(i))));
    }
    boolean truncated = results.path("overflow").asBoolean();
    table
        .put("truncated", truncated)
        .put(
            "footer",
            rows.size() + " rows, saved by Databricks" + (truncated ? " (truncated)" : ""));
    table.putObject("nested");

    List<Stream<String>> lines =
        new ArrayList<>(List.of(columns.valueStream().map(column -> column.path("name").asText())));
    rows.forEach(row -> lines.add(row.valueStream().map(value -> value.asText("NULL"))));
    List<List<String>> texts = lines.stream().map(Stream::toList).toList();
    ObjectNode forms = JSON.objectNode().set(NotebookCell.TABLE, table);
    forms.put(
        "text/plain",
        texts.stream().map(line -> "|" + String.join("|", line) + "|").collect(joining("\n")));
    forms.put(
        "text/html",
        texts.stream()
            .map(SavedResults::htmlRow)
            .collect(
                joining("\n", "<table class=\"tex2jax_ignore mathjax_ignore\">\n", "\n</table>")));
    display(cell, forms);
  }

  private static String htmlRow(List<String> values) {
    return values.stream()
        .map(value -> value.replace("&", "&amp;").replace("<", "&lt;"))
        .collect(joining("</td><td>", "<tr><td>", "</td></tr>"));
  }

  /** A column's type is JSON inside a string, or in the oldest exports a bare name. */
  private static JsonNode typeOf(JsonNode type) {
    try {
      return type.isTextual() ? Ipynb.readJson(type.asText().getBytes(UTF_8), "") : type;
    } catch (IOException e) {
      return type;
    }
  }

  private static String text(JsonNode value, JsonNode type) {
    if (value.isNull()) {
      return "NULL";
    }
    if (type.has("fields") && value.isContainerNode()) {
      JsonNode fields = type.path("fields");
      IntFunction<JsonNode> part =
          i -> value.isArray() ? value.path(i) : value.path(fields.path(i).path("name").asText());
      return IntStream.range(0, fields.size())
          .mapToObj(i -> text(part.apply(i), fields.path(i).path("type")))
          .collect(joining(", ", "{", "}"));
    }
    if (value.isArray()) {
      return value
          .valueStream()
          .map(item -> text(item, type.path("elementType")))
          .collect(joining(", ", "[", "]"));
    }
    if (value.isObject()) {
      return value
          .propertyStream()
          .map(entry -> entry.getKey() + " -> " + text(entry.getValue(), type.path("valueType")))
          .collect(joining(", ", "{", "}"));
    }
    Matcher time = TIMESTAMP.matcher(value.asText());
    if (type.asText().startsWith("timestamp") && time.matches()) {
      return time.group(1)
          + " "
          + time.group(2)
          + (time.group(3) == null || time.group(3).isEmpty() ? "" : "." + time.group(3));
    }
    if (type.asText().equals("binary")
        && value.asText().matches("[A-Za-z0-9+/]*+={0,2}")
        && value.asText().length() % 4 == 0) {
      return "["
          + HexFormat.ofDelimiter(" ")
              .withUpperCase()
              .formatHex(Base64.getDecoder().decode(value.asText()))
          + "]";
    }
    if (value.isNumber()) {
      return type.asText().matches("double|float")
          ? String.valueOf(value.asDouble())
          : value.decimalValue().toPlainString();
    }
    return value.asText();
  }

  private static void display(NotebookCell cell, String mimeType, String content) {
    if (!content.isBlank() && !content.equals("<div class=\"ansiout\"></div>")) {
      display(cell, JSON.objectNode().put(mimeType, content));
    }
  }

  private static void display(NotebookCell cell, ObjectNode forms) {
    ObjectNode content = JSON.objectNode().set("data", forms);
    content.putObject("metadata");
    cell.addOutput("display_data", content);
  }
}
