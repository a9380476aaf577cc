package dev.kiln.workshop.course;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.kiln.formats.Notebook;
import dev.kiln.formats.NotebookCell;
import dev.kiln.formats.NotebookFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Knows a course's solutions again in a report or an export of its notebooks. */
final class Solutions {
  private static final Set<String> MARKS = Set.of("solution", "solutions");
  private static final String PAGES = "(?is).*\\.(html?|xml)";
  private static final String TEXTS = "(?is).*\\.(java|sql|py|scala|md|txt|log|tex|rst)";
  private static final int MAX_SEARCHED_BYTES = 50 << 20;

  /** A shorter one could stand in any text by chance. */
  private static final int LEAST_LETTERS = 12;

  private final List<String> secret;

  Solutions(Collection<Notebook> notebooks) {
    List<NotebookCell> cells = notebooks.stream().flatMap(each -> each.cells().stream()).toList();
    String given =
        cells.stream()
            .filter(cell -> !isOne(cell))
            .map(cell -> lettersOf(cell.source()))
            .collect(joining(" "));
    secret =
        cells.stream()
            .filter(Solutions::isOne)
            // An export in the cell's own language has no magic.
            .map(cell -> lettersOf(cell.source().replaceFirst("^\\s*%+\\w+", "")))
            .filter(letters -> letters.length() >= LEAST_LETTERS && !given.contains(letters))
            .toList();
  }

  /** Whether a tag or a folder's name stands for solutions. */
  static boolean isMark(String name) {
    return MARKS.contains(name.strip().toLowerCase(Locale.ROOT));
  }

  /** Wrong answers count too, since most of their code is right. */
  static boolean isOne(NotebookCell cell) {
    return cell.isWrongAnswer() || cell.tags().anyMatch(Solutions::isMark);
  }

  boolean areIn(Path file) throws IOException {
    if (secret.isEmpty() || Files.size(file) > MAX_SEARCHED_BYTES) {
      return false;
    }
    String exported =
        NotebookFiles.read(file).stream()
            .flatMap(found -> found.notebook().cells().stream())
            .map(NotebookCell::source)
            .collect(joining());
    return secret.stream().anyMatch(lettersOf(exported + textOf(file))::contains);
  }

  private static String textOf(Path file) throws IOException {
    boolean isPage = file.toString().matches(PAGES);
    if (!isPage && !file.toString().matches(TEXTS)) {
      return "";
    }
    String text = new String(Files.readAllBytes(file), UTF_8);
    return isPage ? text.replaceAll("<[^<>]*+>", "") : text;
  }

  /** What is left of a cell under any escaping, wrapping or comment marks. */
  private static String lettersOf(String text) {
    return text.replaceAll("&#?\\w++;|MAGIC|[^\\p{L}\\p{N}]", "");
  }
}
