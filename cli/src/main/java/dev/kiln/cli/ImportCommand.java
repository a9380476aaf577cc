package dev.kiln.cli;

import dev.kiln.formats.Ipynb;
import dev.kiln.formats.NotebookCell;
import dev.kiln.formats.NotebookFiles;
import dev.kiln.runner.IJavaNotebooks;
import dev.kiln.spark.dialect.DatabricksOnly;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code kiln import}. */
@Command(
    name = "import",
    description =
        "Turns Databricks' exports (source, .dbc, HTML, .ipynb), and IJava's notebooks, into Kiln notebooks under a folder.",
    footer = "%nExample: kiln import project.dbc notebooks/",
    exitCodeOnExecutionException = 2)
final class ImportCommand implements Callable<Integer> {
  private static final Pattern IMPORTS_DLT = Pattern.compile("(?m)^\\s*(import|from) dlt\\b");

  @Parameters(index = "0", paramLabel = "SRC", description = "An export, or a folder of them.")
  private Path source = Path.of("");

  @Parameters(index = "1", paramLabel = "DEST", description = "The folder to write to.")
  private Path destination = Path.of("");

  @Mixin private Targets targets = new Targets();

  @Override
  public Integer call() throws IOException {
    List<NotebookFiles.Found> all = NotebookFiles.find(source);
    targets.requireFree(all.stream().map(this::targetOf).toList());
    int unready = 0;
    for (NotebookFiles.Found each : all) {
      IJavaNotebooks.adopt(each.notebook());
      Ipynb.write(each.notebook(), targetOf(each));
      System.out.println(targetOf(each));
      Map<String, List<String>> obstacles = obstaclesIn(each.notebook().cells());
      obstacles.forEach(
          (what, cells) -> System.out.println("  " + what + ": " + String.join(", ", cells)));
      unready += obstacles.isEmpty() ? 0 : 1;
    }
    if (unready > 0) {
      System.out.println(
          "%d of %d notebooks have cells to rewrite, which also stop any notebook that runs them. See docs/databricks.md."
              .formatted(unready, all.size()));
    }
    return 0;
  }

  /** What Kiln can't run, with the numbers of the cells that have it. */
  private static Map<String, List<String>> obstaclesIn(List<NotebookCell> cells) {
    Map<String, List<String>> found = new TreeMap<>();
    for (int i = 0; i < cells.size(); i++) {
      String number = String.valueOf(i + 1);
      obstaclesIn(cells.get(i))
          .forEach(what -> found.computeIfAbsent(what, unused -> new ArrayList<>()).add(number));
    }
    return found;
  }

  private static Stream<String> obstaclesIn(NotebookCell cell) {
    Stream<String> missing =
        switch (cell.magic()) {
          case "sql" ->
              DatabricksOnly.usedIn(cell.sql().orElseThrow()).stream().map(DatabricksOnly::title);
          case "python", "py" ->
              Stream.of(DatabricksOnly.LIVE_TABLES.title())
                  .filter(unused -> IMPORTS_DLT.matcher(cell.source()).find());
          case "r" -> Stream.of("R");
          default -> Stream.empty();
        };
    return missing.map(feature -> "cells with " + feature + ", which Kiln lacks");
  }

  private Path targetOf(NotebookFiles.Found notebook) {
    return destination.resolve(notebook.name() + ".ipynb");
  }
}
