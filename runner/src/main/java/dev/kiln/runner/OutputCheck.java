package dev.kiln.runner;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.github.difflib.DiffUtils;
import com.github.difflib.UnifiedDiffUtils;
import dev.kiln.formats.NotebookCell;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Compares a cell's fresh outputs with its saved ones, leaving out what rightly varies.
 *
 * @param byDatabricks whether Databricks saved them. It keeps only a cell's last table, and writes
 *     numbers and column names in its own way, so only that table's values are compared.
 */
record OutputCheck(JsonNode saved, boolean byDatabricks) {
  private static final int MAX_DIFF_LINES = 40;
  private static final int MAX_LINE_CHARS = 300;

  /** A diff's cost grows with the square of the lines that differ. */
  private static final int MAX_COMPARED_LINES = 2000;

  private static final Pattern DROPPED_LINE =
      Pattern.compile(
          "(?m)^(Spark \\S+ is ready as spark and sc \\(.*|Copied [\\d,.]+ of [\\d,.]+ MB)\\n");
  private static final Pattern VARYING =
      Pattern.compile(
          "(?<=^Wall time: )[\\d.]+|(?<=modificationTime=)\\d+|(?<=\\b[A-Z\\[][\\w$;]{1,80}@)[0-9a-f]{5,8}(?![\\w.-])|(?<=Lambda)[$\\d]*/0x[0-9a-f@]+"
              + "|(?<=RDD\\[)\\d+(?=])|(?<=at In\\[)\\d+(?=])",
          Pattern.MULTILINE);

  /** A readable diff, if there is a difference. */
  Optional<String> differenceFrom(JsonNode fresh) {
    if (byDatabricks) {
      return lastTable(saved).flatMap(table -> differenceByValue(table, lastTable(fresh)));
    }
    return diff(linesOf(saved), linesOf(fresh));
  }

  private static Optional<String> differenceByValue(JsonNode saved, Optional<JsonNode> shown) {
    if (shown.isEmpty()) {
      // Databricks counts the rows that any write affects. Spark only does for some.
      return saved.at("/columns/0/name").asText().equals("num_affected_rows")
          ? Optional.empty()
          : diff(rowsOf(saved, true, true), List.of());
    }
    JsonNode fresh = shown.get();
    boolean ordered = fresh.path("ordered").asBoolean();
    List<String> before = rowsOf(saved, ordered, true);
    List<String> now = rowsOf(fresh, ordered, true);
    // Where one side was cut short, its rows must all be among the other's.
    if (fresh.path("truncated").asBoolean() && now.size() < before.size()) {
      before = ordered ? before.subList(0, now.size()) : common(before, now);
    } else if (saved.path("truncated").asBoolean() && before.size() < now.size()) {
      now = ordered ? now.subList(0, before.size()) : common(now, before);
    }
    return diff(before, now);
  }

  private static List<String> common(List<String> longer, List<String> shorter) {
    Map<String, Integer> wanted =
        shorter.stream().collect(Collectors.toMap(row -> row, row -> 1, Integer::sum));
    return longer.stream().filter(row -> wanted.merge(row, -1, Integer::sum) >= 0).toList();
  }

  private static Optional<JsonNode> lastTable(JsonNode outputs) {
    return outputs
        .valueStream()
        .map(output -> output.path("data").path(NotebookCell.TABLE))
        .filter(JsonNode::isObject)
        .reduce((first, second) -> second);
  }

  private static List<String> linesOf(JsonNode outputs) {
    List<String> lines = new ArrayList<>();
    // Text that is printed to both streams, or around a banner, may be batched in any way.
    Map<String, StringBuilder> printed = new TreeMap<>();
    Runnable endText =
        () -> {
          printed.forEach(
              (name, text) ->
                  addText(
                      lines,
                      name.equals("stderr") ? "stderr: " : "",
                      DROPPED_LINE.matcher(text).replaceAll("")));
          printed.clear();
        };
    for (JsonNode output : outputs) {
      if (output.has("text")) {
        printed
            .computeIfAbsent(output.path("name").asText(), name -> new StringBuilder())
            .append(NotebookCell.textOf(output.path("text")));
        continue;
      }
      endText.run();
      JsonNode data = output.path("data");
      JsonNode table = data.path(NotebookCell.TABLE);
      if (table.isObject()) {
        lines.add(
            table
                .path("columns")
                .valueStream()
                .map(column -> column.path("name").asText() + ": " + column.path("type").asText())
                .collect(joining(" | ", "table of ", "")));
        lines.addAll(rowsOf(table, table.path("ordered").asBoolean(), false));
        lines.add(table.path("footer").asText());
      } else {
        output.path("traceback").forEach(line -> addText(lines, "", line.asText()));
        addText(lines, "", NotebookCell.textOf(data.path("text/plain")));
        data.propertyStream()
            .filter(form -> form.getKey().startsWith("image/") || form.getKey().equals("text/html"))
            .map(
                form ->
                    "checksum of its "
                        + form.getKey()
                        + ": "
                        + UUID.nameUUIDFromBytes(
                            NotebookCell.textOf(form.getValue()).strip().getBytes(UTF_8)))
            .sorted()
            .forEach(lines::add);
      }
    }
    endText.run();
    return lines;
  }

  private static void addText(List<String> lines, String prefix, String text) {
    VARYING.matcher(text).replaceAll("*").lines().forEach(line -> lines.add(prefix + line));
  }

  private static List<String> rowsOf(JsonNode table, boolean ordered, boolean byValue) {
    JsonNode columns = table.path("columns");
    Stream<String> rows =
        table
            .path("rows")
            .valueStream()
            .map(
                row ->
                    IntStream.range(0, row.size())
                        .mapToObj(i -> valueOf(row.get(i), columns.path(i), byValue))
                        .collect(joining(" | ")));
    return (ordered ? rows : rows.sorted()).toList();
  }

  private static String valueOf(JsonNode value, JsonNode column, boolean byValue) {
    if (value.isNull() || column.path("name").asText().equals("modificationTime")) {
      return value.isNull() ? "NULL" : "*";
    }
    if (!column.path("kind").asText().equals("number")) {
      return value.toString();
    }
    if (!byValue || !value.asText().matches("-?\\d[\\d.E-]*")) {
      return value.asText();
    }
    // A sum of doubles differs in its last digits with the number of partitions.
    int digits = Map.of("double", 12, "float", 6).getOrDefault(column.path("type").asText(), 0);
    return new BigDecimal(value.asText(), new MathContext(digits))
        .stripTrailingZeros()
        .toPlainString();
  }

  private static Optional<String> diff(List<String> saved, List<String> fresh) {
    if (saved.equals(fresh)) {
      return Optional.empty();
    }
    int same =
        (int)
            IntStream.range(0, Math.min(saved.size(), fresh.size()))
                .takeWhile(i -> saved.get(i).equals(fresh.get(i)))
                .count();
    UnaryOperator<List<String>> near =
        lines -> lines.stream().skip(Math.max(0, same - 2)).limit(MAX_COMPARED_LINES).toList();
    List<String> lines =
        UnifiedDiffUtils.generateUnifiedDiff(
            "saved",
            "now",
            near.apply(saved),
            DiffUtils.diff(near.apply(saved), near.apply(fresh)),
            2);
    return Optional.of(
        "The output differs from the saved one:\n"
            + lines.stream()
                .limit(MAX_DIFF_LINES)
                .map(
                    line ->
                        line.startsWith("@@")
                            ? "…"
                            : org.apache.commons.lang3.StringUtils.abbreviate(line, MAX_LINE_CHARS))
                .collect(joining("\n")));
  }
}
