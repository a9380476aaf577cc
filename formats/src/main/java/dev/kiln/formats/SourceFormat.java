package dev.kiln.formats;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Databricks' source format: cells between comment markers, and no results. Kiln writes it as Java,
 * with one more marker, {@code KILN}, for what Databricks' cells don't have.
 */
public final class SourceFormat {
  private static final Map<String, String> LANGUAGES =
      Map.of("py", "python", "sql", "sql", "scala", "scala", "r", "r", "java", "java");
  private static final Pattern HEADER =
      Pattern.compile("\\s*(#|--|//) Databricks notebook source[^\\n]*\\n?");
  private static final Pattern MARKER_LIKE =
      Pattern.compile("(?m)^// (COMMAND|MAGIC|DBTITLE|KILN|/// script)");

  private SourceFormat() {}

  static boolean isExtension(String extension) {
    return LANGUAGES.containsKey(extension);
  }

  static Optional<Notebook> parse(String saved, String extension, String name) throws IOException {
    String text = saved.replace(saved.contains("\n") ? "\r\n" : "\r", "\n");
    Matcher header = HEADER.matcher(text);
    if (!header.lookingAt()) {
      return Optional.empty();
    }
    String marker = header.group(1);
    Notebook notebook = Notebook.empty();
    // With no saved results, there is nothing for --check to hold the cells to.
    notebook.markImported();
    Matcher environment =
        Pattern.compile(
                "(?d)\\s*+"
                    + marker
                    + " /// script[ \\t]*\\n(?:(?!"
                    + marker
                    + " ///[ \\t]*(?:\\n|\\z))"
                    + marker
                    + ".*\\n)*+"
                    + marker
                    + " ///[ \\t]*(?:\\n|\\z)")
            .matcher(text)
            .region(header.end(), text.length());
    // That block names the Databricks environment and its Python packages, and belongs to no cell.
    boolean hasEnvironment = environment.lookingAt();
    if (hasEnvironment) {
      notebook.keepEnvironment(environment.group().strip());
    }
    String body = text.substring(hasEnvironment ? environment.end() : header.end());
    for (String block :
        body.isEmpty()
            ? new String[0]
            : body.split("(?md)^" + marker + " COMMAND -{10}[ \\t]*$", -1)) {
      addCell(notebook, block, marker, requireNonNull(LANGUAGES.get(extension)), name);
    }
    return Optional.of(notebook);
  }

  /** Writes a notebook so that {@link #parse} gives the same cells. */
  public static String write(Notebook notebook) {
    String cells =
        notebook.cells().stream()
            .map(SourceFormat::blockOf)
            .collect(joining("\n\n// COMMAND ----------\n\n"));
    return "// Databricks notebook source\n" + (notebook.cells().isEmpty() ? "" : cells + "\n");
  }

  private static void addCell(
      Notebook notebook, String block, String marker, String language, String name)
      throws IOException {
    Deque<String> lines = new ArrayDeque<>(List.of(block.split("\n", -1)));
    while (!lines.isEmpty() && lines.getLast().isBlank()) {
      lines.removeLast();
    }
    while (!lines.isEmpty() && lines.getFirst().isBlank()) {
      lines.removeFirst();
    }
    String title = take(lines, marker + " DBTITLE [01],").strip();
    String extra = take(lines, marker + " KILN ");
    String magic = marker + " MAGIC";
    boolean isMagic =
        lines.stream()
            .allMatch(line -> line.isBlank() || line.equals(magic) || line.startsWith(magic + " "));
    String text =
        lines.stream()
            .map(
                line ->
                    isMagic ? line.substring(Math.min(line.length(), magic.length() + 1)) : line)
            .collect(joining("\n"));
    NotebookCell cell =
        new ExportedCell(text, title, MissingNode.getInstance()).addTo(notebook, language);
    if (!extra.isEmpty()
        && Ipynb.readJson(extra.getBytes(UTF_8), name + ", in a KILN line")
            instanceof ObjectNode metadata) {
      if (metadata.has("raw")) {
        cell.makeRaw();
      }
      cell.metadata().setAll(metadata.<ObjectNode>without("raw"));
    }
  }

  /** Removes the first line if it begins so, and returns the rest of it. */
  private static String take(Deque<String> lines, String prefix) {
    Matcher start = Pattern.compile(prefix).matcher(lines.isEmpty() ? "" : lines.getFirst());
    return start.lookingAt() ? lines.removeFirst().substring(start.end()) : "";
  }

  private static String blockOf(NotebookCell cell) {
    ObjectNode extra = cell.metadata().deepCopy().retain("tags", "title", "kiln_charts");
    String title = extra.path("title").asText();
    List<String> lines = new ArrayList<>();
    if (title.matches("\\S(.*\\S)?")) {
      lines.add("// DBTITLE 1," + extra.remove("title").asText());
    }
    if (!cell.isCode() && !cell.isMarkdown()) {
      extra.put("raw", true);
    }
    if (!extra.isEmpty()) {
      lines.add("// KILN " + extra);
    }
    String source = cell.source();
    // What would be read as something else is spelt out under %java.
    boolean misleads = source.matches("(?s)\\s*%(md|java).*");
    boolean fragile = !source.equals(source.strip()) || MARKER_LIKE.matcher(source).find();
    if (cell.isMarkdown()) {
      lines.add(asMagic("%md\n" + source));
    } else if (source.stripLeading().startsWith("%") && !misleads) {
      lines.add(asMagic(source));
    } else {
      lines.add(misleads || fragile ? asMagic("%java\n" + source) : source);
    }
    return String.join("\n", lines);
  }

  private static String asMagic(String text) {
    return Arrays.stream(text.split("\n", -1))
        .map(line -> line.isEmpty() ? "// MAGIC" : "// MAGIC " + line)
        .collect(joining("\n"));
  }
}
