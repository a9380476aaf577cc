package dev.kiln.workshop.course;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.kiln.formats.Ipynb;
import dev.kiln.formats.Notebook;
import dev.kiln.formats.NotebookCell;
import dev.kiln.home.Installation;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/** A teacher's folder: notebooks with their solutions, and perhaps data/ and other files. */
public record Course(Path folder) {
  private static final String DATA = "data";

  public static Course at(Path folder) throws IOException {
    if (!Files.isDirectory(folder)) {
      throw new FileNotFoundException(folder + " is not a folder.");
    }
    Course course = new Course(folder.toRealPath());
    if (course.notebooks().isEmpty()) {
      throw new IOException(
          folder + " holds no .ipynb notebook. `kiln import` converts other formats.");
    }
    return course;
  }

  public String name() {
    return String.valueOf(folder.getFileName());
  }

  /** The names of the checks, as they are handed out. Reading them also finds a broken notebook. */
  public List<String> checks() throws IOException {
    return lessons().values().stream()
        .flatMap(lesson -> Checks.namesIn(lesson).stream())
        .distinct()
        .toList();
  }

  /**
   * Writes what a participant gets. Its data/ is a link to a copy that all share.
   *
   * @return for the teacher, a line on each file but the data that is handed out
   */
  public List<String> writeHandOuts(Path handOuts, Path sharedData) throws IOException {
    for (Path old : List.of(handOuts, sharedData)) {
      org.apache.commons.io.FileUtils.deleteDirectory(old.toFile());
    }
    Files.createDirectories(handOuts);
    Map<Path, Notebook> lessons = lessons();
    Solutions solutions = new Solutions(lessons.values());
    List<String> told = new ArrayList<>();
    for (Path file : files()) {
      Path name = folder.relativize(file);
      Notebook lesson = lessons.get(name);
      if (lesson != null) {
        told.add(name + handOut(lesson, handOuts.resolve(name)));
      } else if (solutions.areIn(file)) {
        told.add(name + " is withheld: it holds a solution");
      } else {
        org.apache.commons.io.FileUtils.copyFile(file.toFile(), handOuts.resolve(name).toFile());
        if (!name.startsWith(DATA)) {
          told.add(name.toString());
        }
      }
    }
    if (Files.isDirectory(handOuts.resolve(DATA))) {
      Files.move(handOuts.resolve(DATA), sharedData);
      Files.createSymbolicLink(handOuts.resolve(DATA), sharedData);
      told.add(DATA + "/, which all share");
    }
    return told;
  }

  /**
   * The folders that hold the solutions: this one, the history of any repository around it, and the
   * course that Kiln ships, in the installation and in a checkout around that.
   */
  public List<Path> secrets() {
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

  /** Returns the end of a sentence on what was left out. */
  private static String handOut(Notebook notebook, Path target) throws IOException {
    long solutions =
        notebook.cells().stream()
            .filter(cell -> Solutions.isOne(cell) && !cell.isWrongAnswer())
            .count();
    notebook.removeCells(Solutions::isOne);
    // Saved outputs would give answers away too.
    notebook.cells().forEach(NotebookCell::takeOutputs);
    // With no kernel yet, nothing else tells JupyterLab how to colour the code.
    notebook.setKernel(
        JsonNodeFactory.instance
            .objectNode()
            .put("name", "java")
            .put("mimetype", "text/x-java")
            .put("codemirror_mode", "java"));
    Ipynb.write(notebook, target);
    if (solutions > 0) {
      return ", without its " + solutions + (solutions == 1 ? " solution cell" : " solution cells");
    }
    return Checks.namesIn(notebook).isEmpty()
        ? ""
        : ", whole: it has checks, but no cell is tagged solution";
  }

  /** The notebooks by their paths in the course. */
  private Map<Path, Notebook> lessons() throws IOException {
    Map<Path, Notebook> lessons = new LinkedHashMap<>();
    for (Path file : notebooks()) {
      lessons.put(folder.relativize(file), Ipynb.read(file));
    }
    Checks.tellApart(lessons);
    return lessons;
  }

  private List<Path> notebooks() throws IOException {
    return files().stream().filter(Course::isNotebook).toList();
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
                              name.matches("(?i)\\..*|.*~|.*\\.ipynb\\..*")
                                  || Solutions.isMark(name)))
          .sorted()
          .toList();
    }
  }

  public static boolean isNotebook(Path file) {
    return file.toString().toLowerCase(Locale.ROOT).endsWith(".ipynb");
  }
}
