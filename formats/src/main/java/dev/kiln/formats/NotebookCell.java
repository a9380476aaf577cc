package dev.kiln.formats;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One cell of a {@link Notebook}. Changes go straight into the notebook. */
public final class NotebookCell {
  private static final Pattern SQL_MAGIC = Pattern.compile("(?i)\\s*+%%?sql\\b");

  /** The MIME type of a table's columns and rows. */
  public static final String TABLE = "application/vnd.kiln.table+json";

  private final ObjectNode json;

  NotebookCell(ObjectNode json) {
    this.json = json;
  }

  public boolean isCode() {
    return json.path("cell_type").asText().equals("code");
  }

  /** The text, with the line ends that an editor would send. */
  public String source() {
    return textOf(json.path("source")).replace("\r\n", "\n");
  }

  public void setSource(String source) {
    json.set("source", linesOf(source));
  }

  /** A course's plausible mistake, which the next check must fail. */
  public boolean isWrongAnswer() {
    return tags().anyMatch(tag -> tag.strip().matches("(?i)wrong[-_ ]?answers?"));
  }

  public boolean hasTag(String tag) {
    return tags().anyMatch(tag::equals);
  }

  public Stream<String> tags() {
    return json.at("/metadata/tags").valueStream().map(JsonNode::asText);
  }

  public boolean isMarkdown() {
    return json.path("cell_type").asText().equals("markdown");
  }

  /** The name of the magic that a code cell opens with, in small letters, or the empty string. */
  public String magic() {
    Matcher magic = Pattern.compile("\\s*%%?([\\w-]+)").matcher(source());
    return isCode() && magic.lookingAt() ? magic.group(1).toLowerCase(Locale.ROOT) : "";
  }

  public ArrayNode outputs() {
    return isCode() ? json.withArrayProperty("outputs") : json.arrayNode();
  }

  /** Leaves the cell as if it had never run, and returns the outputs that it had. */
  public JsonNode takeOutputs() {
    JsonNode outputs = outputs();
    if (isCode()) {
      json.putNull("execution_count");
      json.putArray("outputs");
    }
    return outputs;
  }

  ObjectNode metadata() {
    return json.withObjectProperty("metadata");
  }

  void makeRaw() {
    json.put("cell_type", "raw").remove(List.of("outputs", "execution_count"));
  }

  public void setExecutionCount(int count) {
    json.put("execution_count", count);
  }

  /**
   * Adds the content of an iopub message of the given type. Text joins the text before it.
   *
   * @return the way to replace this output with the content of an update
   */
  public Consumer<ObjectNode> addOutput(String type, ObjectNode content) {
    ArrayNode outputs = json.withArrayProperty("outputs");
    JsonNode last = outputs.path(outputs.size() - 1);
    if (type.equals("stream") && last.path("name").equals(content.path("name"))) {
      ArrayNode lines = (ArrayNode) last.path("text");
      String open = lines.isEmpty() ? "" : lines.remove(lines.size() - 1).asText();
      lines.addAll(linesOf(open + content.path("text").asText()));
      return update -> {};
    }
    ObjectNode output = outputs.addObject().put("output_type", type).setAll(asSaved(content));
    return update -> output.setAll(asSaved(update));
  }

  private static ObjectNode asSaved(ObjectNode content) {
    ObjectNode saved = content.deepCopy().without("transient");
    if (saved.has("text")) {
      saved.set("text", linesOf(saved.path("text").asText()));
    }
    for (Map.Entry<String, JsonNode> form : saved.path("data").properties()) {
      if (form.getKey().startsWith("text/")) {
        form.setValue(linesOf(form.getValue().asText()));
      }
    }
    return saved;
  }

  /** The format keeps text as one string or as a list of lines. */
  public static String textOf(JsonNode text) {
    return text.isArray()
        ? text.valueStream().map(JsonNode::asText).collect(joining())
        : text.asText();
  }

  static ArrayNode linesOf(String text) {
    ArrayNode lines = JsonNodeFactory.instance.arrayNode();
    Pattern.compile("(?<=\n)")
        .splitAsStream(text)
        .filter(line -> !line.isEmpty())
        .forEach(lines::add);
    return lines;
  }

  /** Whether a run of the notebook sends this cell to the kernel. */
  public boolean isToRun() {
    return isCode() && !source().isBlank() && !hasTag("skip-execution");
  }

  /** The statements of a {@code %sql} cell. */
  public Optional<String> sql() {
    Matcher magic = SQL_MAGIC.matcher(source());
    return isCode() && magic.lookingAt()
        ? Optional.of(source().substring(magic.end()))
        : Optional.empty();
  }
}
