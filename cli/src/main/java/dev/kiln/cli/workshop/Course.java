package dev.kiln.cli.workshop;

import dev.kiln.formats.Ipynb;
import dev.kiln.formats.Notebook;
import dev.kiln.formats.NotebookCell;
import dev.kiln.home.Installation;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/** A teacher's folder: notebooks with their solutions, and perhaps data/ and other files. */
record Course(Path folder) {
  private static final String DATA = "data";
  private static final Set<String> SOLUTION = Set.of("solution", "solutions");
  private static final Pattern CHECK =
      Pattern.compile("\\bcheck\\(\\s*+\"((?:[^\"\\\\]|\\\\.)*+)\"\\s*+,");

  static Course at(Path folder) throws IOException {
    if (!Files.isDirectory(folder)) {
      throw new FileNotFoundException(folder + " is not a folder.");
    }
    Course course = new Course(folder.toRealPath());
    if (course.files().stream().noneMatch(Course::isNotebook)) {
      throw new IOException(
          folder + " holds no .ipynb notebook. `kiln import` converts other formats.");
    }
    return course;
  }

  String name() {
    return String.valueOf(folder.getFileName());
  }

  /**
   * The names that the notebooks give to {@code check}. Reading them all also finds a broken one.
   */
  List<String> checks() throws IOException {
    Set<String> names = new LinkedHashSet<>();
    for (Path file : files().stream().filter(Course::isNotebook).toList()) {
      for (NotebookCell cell : handOut(file).cells()) {
        if (cell.isCode()) {
          CHECK
              .matcher(cell.source())
              .results()
              .forEach(
                  call ->
                      names.add(
                          org.apache.commons.text.StringEscapeUtils.unescapeJava(call.group(1))));
        }
      }
    }
    return List.copyOf(names);
  }

  /** Writes what a participant gets. Its data/ is a link to a copy that all share. */
  void writeHandOuts(Path handOuts, Path sharedData) throws IOException {
    for (Path old : List.of(handOuts, sharedData)) {
      org.apache.commons.io.FileUtils.deleteDirectory(old.toFile());
    }
    Files.createDirectories(handOuts);
    for (Path file : files()) {
      Path target = handOuts.resolve(folder.relativize(file));
      if (isNotebook(file)) {
        Ipynb.write(handOut(file), target);
      } else {
        org.apache.commons.io.FileUtils.copyFile(file.toFile(), target.toFile());
      }
    }
    if (Files.isDirectory(handOuts.resolve(DATA))) {
      Files.move(handOuts.resolve(DATA), sharedData);
      Files.createSymbolicLink(handOuts.resolve(DATA), sharedData);
    }
  }

  /**
   * The folders that hold the solutions: this one, the history of any repository around it, and the
   * course that Kiln ships, in the installation and in a checkout around that.
   */
  List<Path> secrets() {
    Stream<Path> histories =
        Stream.iterate(folder, Objects::nonNull, Path::getParent).map(each -> each.resolve(".git"));
    Stream<Path> shipped =
        Stream.of(
            Installation.current().root().resolve("notebooks/workshop"),
            Installation.current().root().resolve("../../../notebooks/workshop").normalize());
    return Stream.of(Stream.of(folder), shipped, histories)
        .flatMap(each -> each)
        .filter(Files::isDirectory)
        .toList();
  }

  /** Saved outputs would give answers away too. */
  private static Notebook handOut(Path file) throws IOException {
    Notebook notebook = Ipynb.read(file);
    notebook.removeCells(cell -> cell.tags().anyMatch(Course::marksSolution));
    notebook.cells().forEach(NotebookCell::takeOutputs);
    return notebook;
  }

  /** All but hidden files, editors' backups and what lies under a folder of solutions. */
  private List<Path> files() throws IOException {
    try (Stream<Path> all = Files.walk(folder, FileVisitOption.FOLLOW_LINKS)) {
      return all.filter(Files::isRegularFile)
          .filter(
              file ->
                  StreamSupport.stream(folder.relativize(file).spliterator(), false)
                      .map(Path::toString)
                      .noneMatch(
                          name ->
                              name.matches("(?i)\\..*|.*~|.*\\.ipynb\\..*") || marksSolution(name)))
          .sorted()
          .toList();
    }
  }

  private static boolean marksSolution(String name) {
    return SOLUTION.contains(name.strip().toLowerCase(Locale.ROOT));
  }

  static boolean isNotebook(Path file) {
    return file.toString().toLowerCase(Locale.ROOT).endsWith(".ipynb");
  }
}
