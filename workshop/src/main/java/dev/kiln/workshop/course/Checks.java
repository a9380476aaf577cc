package dev.kiln.workshop.course;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.apache.commons.text.StringEscapeUtils.escapeJava;
import static org.apache.commons.text.StringEscapeUtils.unescapeJava;

import dev.kiln.formats.Notebook;
import dev.kiln.formats.NotebookCell;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The calls of {@code check} in a course's notebooks. */
final class Checks {
  /** Up to the end of the name. */
  private static final Pattern CALL =
      Pattern.compile("\\bcheck\\(\\s*+\"((?:[^\"\\\\]|\\\\.)*+)(?=\"\\s*+,)");

  private Checks() {}

  static List<String> namesIn(Notebook notebook) {
    return cellsOf(notebook)
        .flatMap(cell -> CALL.matcher(cell.source()).results())
        .map(call -> unescapeJava(call.group(1)))
        .distinct()
        .toList();
  }

  /**
   * Adds the notebook's path to a name that several use, since the board has a column for each
   * name.
   */
  static void tellApart(Map<Path, Notebook> lessons) {
    Map<String, Long> uses =
        lessons.values().stream()
            .flatMap(lesson -> namesIn(lesson).stream())
            .collect(groupingBy(name -> name, counting()));
    lessons.forEach(
        (path, lesson) ->
            cellsOf(lesson)
                .forEach(
                    cell ->
                        addTo(cell, name -> uses.getOrDefault(name, 0L) > 1, " (" + path + ")")));
  }

  private static void addTo(NotebookCell cell, Predicate<String> names, String ending) {
    String longer = "$0" + Matcher.quoteReplacement(escapeJava(ending));
    cell.setSource(
        CALL.matcher(cell.source())
            .replaceAll(call -> names.test(unescapeJava(call.group(1))) ? longer : "$0"));
  }

  private static Stream<NotebookCell> cellsOf(Notebook notebook) {
    return notebook.cells().stream().filter(cell -> cell.isCode() && !Solutions.isOne(cell));
  }
}
