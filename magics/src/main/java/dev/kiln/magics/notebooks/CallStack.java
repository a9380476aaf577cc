package dev.kiln.magics.notebooks;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.kiln.formats.NotebookCell;
import dev.kiln.formats.NotebookFiles;
import dev.kiln.home.Home;
import dev.kiln.kernel.cell.Cell;
import dev.kiln.kernel.cell.CellFailure;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The notebooks that are running each other, outermost first. It finds their paths and cycles. */
public final class CallStack {
  private static final int MAX_DEPTH = 50;

  /** What is done with a notebook while it is on the stack. */
  interface Visit<T> {
    T run(List<Cell> cells) throws Exception;
  }

  private final List<Path> files = new CopyOnWriteArrayList<>();

  /** Reads the notebook at a path, which is relative to the one that names it, and visits it. */
  <T> T enter(String path, Visit<T> visit) throws Exception {
    if (files.isEmpty()) {
      // The kernel's own notebook, if Jupyter or `kiln run` has named it.
      Home.variable("JPY_SESSION_NAME")
          .map(Path::getFileName)
          .map(Path::toAbsolutePath)
          .filter(Files::isRegularFile)
          .ifPresent(files::add);
    }
    Path base =
        files.isEmpty()
            ? Path.of("").toAbsolutePath()
            : requireNonNull(files.get(files.size() - 1).getParent());
    NotebookFiles.Found found = NotebookFiles.resolve(base.resolve(path).normalize());
    Path file = found.file().toRealPath();
    if (files.contains(file) || files.size() >= MAX_DEPTH) {
      String chain =
          Stream.concat(files.stream(), Stream.of(file))
              .map(each -> String.valueOf(each.getFileName()))
              .collect(joining(" → "));
      throw new CellFailure(
          "NotebookCycle",
          (files.contains(file)
                  ? "These notebooks run each other: "
                  : "Notebooks can nest 50 deep: ")
              + chain);
    }
    List<NotebookCell> all = found.notebook().cells();
    files.add(file);
    try {
      return visit.run(
          IntStream.range(0, all.size())
              .filter(i -> all.get(i).isCode() && !all.get(i).hasTag("skip-execution"))
              .mapToObj(i -> new Cell(found.name() + " cell " + (i + 1), all.get(i).source()))
              .toList());
    } finally {
      files.remove(file);
    }
  }
}
