package dev.kiln.magics.notebooks;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.kiln.formats.NotebookCell;
import dev.kiln.formats.NotebookFiles;
import dev.kiln.home.Home;
import dev.kiln.kernel.cell.Cell;
import dev.kiln.kernel.cell.CellFailure;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The notebooks that led to the running code, outermost first. It resolves their paths, and finds
 * cycles. Each notebook has its own. Thread-safe.
 */
public final class CallStack {
  private static final int MAX_DEPTH = 50;

  /** A notebook that is about to run. */
  public record Target(Path file, List<Cell> cells) {}

  private final List<Path> files = new CopyOnWriteArrayList<>();

  /** Reads the notebook at a path, which is relative to the one that names it. */
  public Target resolve(String path) throws IOException {
    NotebookFiles.Found found = NotebookFiles.resolve(locate(path));
    List<NotebookCell> all = found.notebook().cells();
    return targetOf(
        found.file(),
        IntStream.range(0, all.size())
            .filter(i -> all.get(i).isToRun())
            .mapToObj(i -> new Cell(found.name() + " cell " + (i + 1), all.get(i).source()))
            .toList());
  }

  /** The same, but a file of plain Java counts as a notebook of one cell. */
  public Target resolveSource(String path) throws IOException {
    Optional<Path> source =
        Stream.of("", ".java", ".jsh", ".jshell", ".ijava")
            .map(extension -> locate(path + extension))
            .filter(Files::isRegularFile)
            .findFirst();
    if (source.isEmpty() || !NotebookFiles.read(source.get()).isEmpty()) {
      return resolve(path);
    }
    try {
      return targetOf(
          source.get(),
          List.of(
              new Cell(
                  String.valueOf(source.get().getFileName()), Files.readString(source.get()))));
    } catch (CharacterCodingException e) {
      throw new CellFailure(
          "UsageError", path + " is not in UTF-8. Save it again in that encoding.");
    }
  }

  private Path locate(String path) {
    List<Path> callers = callers();
    Path base =
        callers.isEmpty()
            ? Path.of("").toAbsolutePath()
            : requireNonNull(callers.get(callers.size() - 1).getParent());
    return base.resolve(path).normalize();
  }

  private Target targetOf(Path found, List<Cell> cells) throws IOException {
    List<Path> callers = callers();
    Path file = found.toRealPath();
    if (callers.contains(file) || callers.size() >= MAX_DEPTH) {
      String chain =
          Stream.concat(callers.stream(), Stream.of(file))
              .map(each -> String.valueOf(each.getFileName()))
              .collect(joining(" → "));
      throw new CellFailure(
          "NotebookCycle",
          (callers.contains(file)
                  ? "These notebooks run each other: "
                  : "Notebooks can nest 50 deep: ")
              + chain);
    }
    return new Target(file, cells);
  }

  /** For {@code %run}: does work with a notebook on top of this stack. */
  public <T> T inside(Target target, Callable<T> work) throws Exception {
    files.add(target.file());
    try {
      return work.call();
    } finally {
      files.remove(target.file());
    }
  }

  /** The stack of a child notebook. */
  CallStack forChild(Target target) {
    CallStack child = new CallStack();
    child.files.addAll(files);
    child.files.add(target.file());
    return child;
  }

  /**
   * The first is the kernel's own notebook, if Jupyter or `kiln run` has named it. A standby learns
   * that late.
   */
  private List<Path> callers() {
    Optional<Path> own =
        Home.variable("JPY_SESSION_NAME")
            .map(Path::getFileName)
            .map(Path::toAbsolutePath)
            .filter(Files::isRegularFile);
    return Stream.concat(own.stream(), files.stream()).toList();
  }
}
