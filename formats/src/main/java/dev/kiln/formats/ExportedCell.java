package dev.kiln.formats;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A cell as Databricks holds it: text in the notebook's language, unless it opens with a magic.
 *
 * @param results what Databricks saved of its run, or a missing node
 */
record ExportedCell(String text, String title, JsonNode results) {
  private static final Pattern MARKDOWN =
      Pattern.compile("\\s*%md(?:-sandbox)?(?:[ \\t]*\\n|[ \\t]+|$)");
  private static final Pattern JAVA = Pattern.compile("%java(?:\\n|$)");

  /** In a Python notebook, any other magic is IPython's. */
  private static final Pattern OWN_MAGIC =
      Pattern.compile("(?i)\\s*%%?(sql|sh|fs|run|python|py|pip|scala|r|skip)\\b");

  /** Adds the cell to a notebook, under the magic of its language if that isn't Java. */
  NotebookCell addTo(Notebook notebook, String language) {
    Matcher markdown = MARKDOWN.matcher(text);
    Matcher java = JAVA.matcher(text);
    NotebookCell cell;
    if (markdown.lookingAt()) {
      cell = notebook.addCell("markdown", text.substring(markdown.end()));
    } else if (java.lookingAt()) {
      cell = notebook.addCell("code", text.substring(java.end()));
    } else {
      boolean hasMagic =
          language.equals("python")
              ? OWN_MAGIC.matcher(text).lookingAt()
              : text.stripLeading().startsWith("%");
      boolean asItIs = language.equals("java") || text.isBlank() || hasMagic;
      cell = notebook.addCell("code", asItIs ? text : "%" + language + "\n" + text);
    }
    if (!title.isEmpty()) {
      cell.metadata().put("title", title);
    }
    if (cell.isCode()) {
      SavedResults.addTo(cell, results);
    }
    return cell;
  }
}
