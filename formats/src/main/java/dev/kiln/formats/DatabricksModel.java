package dev.kiln.formats;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.io.IOException;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads the JSON forms of a Databricks notebook: its own model, and its {@code .ipynb}. */
final class DatabricksModel {
  static final String METADATA = "application/vnd.databricks.v1+";

  private static final Pattern IN_HTML =
      Pattern.compile("__DATABRICKS_NOTEBOOK_MODEL\\s*=\\s*(?:['\"]([\\w+/=]*+)['\"]|(?=\\{))");

  private DatabricksModel() {}

  static Optional<Notebook> fromHtml(String html, String name) throws IOException {
    Matcher model = IN_HTML.matcher(html);
    if (!model.find()) {
      return Optional.empty();
    }
    if (model.group(1) == null) {
      return fromModel(Ipynb.readLeadingJson(html.substring(model.end()).getBytes(UTF_8), name));
    }
    try {
      String encoded = new String(Base64.getDecoder().decode(model.group(1)), UTF_8);
      return fromModel(
          Ipynb.readJson(
              URLDecoder.decode(encoded.replace("+", "%2B"), UTF_8).getBytes(UTF_8), name));
    } catch (IllegalArgumentException e) {
      throw new NotebookException(name, "the notebook inside it is damaged: " + e.getMessage());
    }
  }

  static Optional<Notebook> fromModel(JsonNode model) {
    if (!model.path("version").asText().equals("NotebookV1")) {
      return Optional.empty();
    }
    // The array is often out of order, and its other subtypes are leftovers of %run.
    Stream<ExportedCell> cells =
        model
            .path("commands")
            .valueStream()
            .filter(command -> command.path("subtype").asText("command").equals("command"))
            .sorted(Comparator.comparingDouble(command -> command.path("position").asDouble()))
            .map(
                command ->
                    new ExportedCell(
                        plain(command.path("command").asText("")),
                        command.path("commandTitle").asText(""),
                        command.path("results")));
    return Optional.of(
        start(model.path("inputWidgets"), cells.toList(), model.path("language").asText()));
  }

  /** Converts Databricks' own {@code .ipynb}, whose code cells are in its language. */
  static Notebook fromIpynb(Notebook exported) {
    JsonNode about = exported.json().path("metadata").path(METADATA + "notebook");
    List<ExportedCell> cells = new ArrayList<>();
    for (NotebookCell cell : exported.cells()) {
      ObjectNode results = JsonNodeFactory.instance.objectNode().put("type", "listResults");
      ArrayNode each = results.putArray("data");
      for (JsonNode output : cell.outputs()) {
        JsonNode own = output.path("metadata").path(METADATA + "output");
        each.add(
            own.isObject() ? own : each.objectNode().put("type", "jupyter").set("data", output));
      }
      String title = cell.metadata().path(METADATA + "cell").path("title").asText("");
      cells.add(new ExportedCell((cell.isCode() ? "" : "%md\n") + cell.source(), title, results));
    }
    return start(about.path("widgets"), cells, about.path("language").asText("python"));
  }

  private static Notebook start(JsonNode widgets, List<ExportedCell> cells, String language) {
    Notebook notebook = Notebook.empty();
    ObjectNode values = notebook.markImported();
    List<String> definitions = new ArrayList<>();
    for (Map.Entry<String, JsonNode> widget : widgets.properties()) {
      JsonNode info = widget.getValue().path("widgetInfo");
      String value =
          widget.getValue().path("currentValue").asText(info.path("defaultValue").asText(""));
      values.put(widget.getKey(), value);
      Pattern created =
          Pattern.compile(
              "(?i)create\\s+widget\\s+\\w+\\s+`?" + Pattern.quote(widget.getKey()) + "\\W");
      if (cells.stream().noneMatch(cell -> created.matcher(cell.text()).find())) {
        definitions.add(definitionOf(widget.getKey(), value, info));
      }
    }
    if (!definitions.isEmpty()) {
      notebook.addCell("code", String.join("\n", definitions)).metadata().put("title", "Widgets");
    }
    cells.forEach(cell -> cell.addTo(notebook, language.toLowerCase(Locale.ROOT)));
    return notebook;
  }

  /** Databricks keeps widgets with the notebook, where Kiln needs a cell that defines them. */
  private static String definitionOf(String name, String value, JsonNode info) {
    String kind = info.path("widgetType").asText();
    List<String> choices = info.at("/options/choices").valueStream().map(JsonNode::asText).toList();
    boolean hasChoices =
        kind.equals("combobox")
            || (Set.of("dropdown", "multiselect").contains(kind)
                && choices.containsAll(List.of(value.split(","))));
    String listed =
        hasChoices
            ? choices.stream()
                .map(DatabricksModel::literal)
                .collect(joining(", ", "List.of(", "), "))
            : "";
    return "dbutils.widgets.%s(%s, %s, %s%s);"
        .formatted(
            hasChoices ? kind : "text",
            literal(name),
            literal(value),
            listed,
            literal(info.path("label").asText(name)));
  }

  /** A JSON string is a Java one too: both write line ends and quotes with a backslash. */
  private static String literal(String text) {
    return TextNode.valueOf(text).toString();
  }

  private static String plain(String text) {
    return text.replace("\r\n", "\n");
  }
}
