package dev.kiln.formats;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A Jupyter notebook, format 4. It is a view of the file's JSON, so what Kiln doesn't know of is
 * kept as it was.
 */
public final class Notebook {
  private static final String IMPORTED = "kiln_imported";

  private final ObjectNode json;

  Notebook(ObjectNode json) {
    this.json = json;
  }

  static Notebook empty() {
    Notebook notebook =
        new Notebook(
            JsonNodeFactory.instance.objectNode().put("nbformat", 4).put("nbformat_minor", 5));
    notebook.json.putArray("cells");
    notebook.setKernel(JsonNodeFactory.instance.objectNode().put("name", "java"));
    return notebook;
  }

  NotebookCell addCell(String type, String source) {
    ArrayNode cells = json.withArrayProperty("cells");
    ObjectNode cell = cells.addObject().put("cell_type", type).put("id", "cell-" + cells.size());
    cell.set("source", NotebookCell.linesOf(source));
    cell.putObject("metadata");
    NotebookCell added = new NotebookCell(cell);
    added.takeOutputs();
    return added;
  }

  /** Notes that the outputs are Databricks', and returns the place for its widgets' values. */
  ObjectNode markImported() {
    return json.withObjectProperty("metadata").putObject(IMPORTED).putObject("widgets");
  }

  /** Keeps the block of an export that names its Databricks environment, for whoever ports it. */
  void keepEnvironment(String block) {
    json.withObjectProperty("metadata").put("databricks_environment", block);
  }

  /** The values that the widgets had when Databricks saved the outputs. */
  public JsonNode importedWidgets() {
    return json.path("metadata").path(IMPORTED).path("widgets");
  }

  /** Whether the outputs were Databricks', which they are about to stop being. */
  public boolean unmarkImported() {
    return json.withObjectProperty("metadata").remove(IMPORTED) != null;
  }

  public List<NotebookCell> cells() {
    List<NotebookCell> cells = new ArrayList<>();
    json.path("cells").forEach(cell -> cells.add(new NotebookCell((ObjectNode) cell)));
    return cells;
  }

  public void removeCells(Predicate<NotebookCell> unwanted) {
    json.withArrayProperty("cells")
        .removeIf(cell -> unwanted.test(new NotebookCell((ObjectNode) cell)));
  }

  /** Whether it was written for another kernel for Java, such as IJava. */
  public boolean isForOtherJavaKernel() {
    JsonNode metadata = json.path("metadata");
    return Stream.of("/kernelspec/language", "/language_info/name")
            .anyMatch(path -> metadata.at(path).asText().equalsIgnoreCase("java"))
        && !metadata.at("/kernelspec/name").asText("kiln").equals("kiln");
  }

  /** Records that Kiln's kernel ran it. */
  public void setKernel(JsonNode languageInfo) {
    ObjectNode metadata = json.withObjectProperty("metadata");
    metadata
        .putObject("kernelspec")
        .put("display_name", "Java (Kiln)")
        .put("language", "java")
        .put("name", "kiln");
    metadata.set("language_info", languageInfo);
  }

  ObjectNode json() {
    return json;
  }
}
