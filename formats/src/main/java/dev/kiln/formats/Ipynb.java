package dev.kiln.formats;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.util.DefaultIndenter;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.core.util.Separators;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.kiln.home.AtomicFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;

/**
 * Reads {@code .ipynb} files, and writes them laid out as Jupyter does, so that diffs stay small.
 */
public final class Ipynb {
  static final int MAX_BYTES = 500 << 20;

  private static final int MAX_NESTING = 200;
  private static final int FIRST_MINOR_WITH_IDS = 5;
  private static final Set<String> CELL_TYPES = Set.of("code", "markdown", "raw");

  private static final JsonMapper JSON =
      JsonMapper.builder(
              JsonFactory.builder()
                  .streamReadConstraints(
                      StreamReadConstraints.builder()
                          .maxStringLength(MAX_BYTES)
                          .maxNestingDepth(MAX_NESTING)
                          .build())
                  .build())
          .enable(
              DeserializationFeature.FAIL_ON_TRAILING_TOKENS,
              DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
          .enable(JsonNodeFeature.WRITE_PROPERTIES_SORTED)
          .build();

  private Ipynb() {}

  public static Notebook read(Path file) throws IOException {
    if (!Files.isRegularFile(file)) {
      throw new NotebookException(file, "there is no such file.");
    }
    if (Files.size(file) > MAX_BYTES) {
      throw new NotebookException(file, "a notebook can be 500 MB at most.");
    }
    return parse(Files.readAllBytes(file), file.toString());
  }

  static Notebook parse(byte[] content, String name) throws IOException {
    if (!(readJson(content, name) instanceof ObjectNode json) || !json.has("nbformat")) {
      throw new NotebookException(name, "this is not a Jupyter notebook.");
    }
    if (json.path("nbformat").asInt() != 4) {
      throw new NotebookException(
          name,
          "its format is "
              + json.path("nbformat")
              + ", and Kiln reads 4. `jupyter nbconvert --to notebook` converts it.");
    }
    if (!json.path("cells").isArray()) {
      throw new NotebookException(name, "it has no list of cells.");
    }
    json.put("nbformat", 4).put("nbformat_minor", json.path("nbformat_minor").asInt());
    ensureMetadata(json);
    Set<String> ids = new HashSet<>();
    int number = 0;
    for (JsonNode node : json.path("cells")) {
      number++;
      if (!(node instanceof ObjectNode cell)
          || !CELL_TYPES.contains(cell.path("cell_type").asText())
          || !isText(cell.path("source"))) {
        throw new NotebookException(
            name, "cell " + number + " needs a cell_type (code, markdown or raw) and a source.");
      }
      ensureMetadata(cell);
      if (json.path("nbformat_minor").asInt() >= FIRST_MINOR_WITH_IDS || cell.has("id")) {
        json.put(
            "nbformat_minor", Math.max(FIRST_MINOR_WITH_IDS, json.path("nbformat_minor").asInt()));
        ids.add(cell.path("id").asText());
      }
    }
    if (!ids.isEmpty()) {
      giveIds(json.path("cells"), ids);
    }
    return new Notebook(json);
  }

  /** Replaces the file in one step. */
  public static void write(Notebook notebook, Path file) throws IOException {
    Files.createDirectories(file.toAbsolutePath().getParent());
    AtomicFiles.write(file, toBytes(notebook));
  }

  static byte[] toBytes(Notebook notebook) throws IOException {
    DefaultIndenter indenter = new DefaultIndenter(" ", "\n");
    Separators separators =
        Separators.createDefaultInstance()
            .withObjectFieldValueSpacing(Separators.Spacing.AFTER)
            .withObjectEmptySeparator("")
            .withArrayEmptySeparator("");
    DefaultPrettyPrinter layout =
        new DefaultPrettyPrinter(separators)
            .withObjectIndenter(indenter)
            .withArrayIndenter(indenter);
    return (JSON.writer(layout).writeValueAsString(notebook.json()) + "\n").getBytes(UTF_8);
  }

  static JsonNode readJson(byte[] content, String name) throws IOException {
    return readJson(JSON.reader(), content, name);
  }

  /** Reads the JSON value that some text begins with. */
  static JsonNode readLeadingJson(byte[] content, String name) throws IOException {
    return readJson(
        JSON.reader().without(DeserializationFeature.FAIL_ON_TRAILING_TOKENS), content, name);
  }

  private static JsonNode readJson(ObjectReader reader, byte[] content, String name)
      throws IOException {
    try {
      return reader.readTree(content);
    } catch (JsonProcessingException e) {
      JsonLocation at = e.getLocation();
      String where =
          at == null ? "" : " at line " + at.getLineNr() + ", column " + at.getColumnNr();
      throw new NotebookException(
          name,
          "broken JSON"
              + where
              + ": "
              + e.getOriginalMessage().replaceFirst("(?s) \\(start marker.*", ""));
    }
  }

  private static boolean isText(JsonNode source) {
    return source.isTextual()
        || (source.isArray() && source.valueStream().allMatch(JsonNode::isTextual));
  }

  private static void ensureMetadata(ObjectNode json) {
    if (!json.path("metadata").isObject()) {
      json.putObject("metadata");
    }
  }

  /** Hand-edited and merged notebooks lack ids or repeat them, which the format forbids. */
  private static void giveIds(JsonNode cells, Set<String> present) {
    Set<String> used = new HashSet<>();
    int next = 0;
    for (JsonNode cell : cells) {
      String id = cell.path("id").asText();
      if (!id.matches("[\\w-]{1,64}") || !used.add(id)) {
        do {
          id = "cell-" + ++next;
        } while (present.contains(id));
      }
      ((ObjectNode) cell).put("id", id);
    }
  }
}
