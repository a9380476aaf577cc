package dev.kiln.formats;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;

/**
 * A Jupyter notebook, format 4. It is a view of the file's JSON, so what Kiln doesn't know of is
 * kept as it was.
 */
public final class Notebook {
  private final ObjectNode json;

  Notebook(ObjectNode json) {
    this.json = json;
  }

  public List<NotebookCell> cells() {
    List<NotebookCell> cells = new ArrayList<>();
    json.path("cells").forEach(cell -> cells.add(new NotebookCell((ObjectNode) cell)));
    return cells;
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
