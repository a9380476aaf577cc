package dev.kiln.cli;

import dev.kiln.formats.Ipynb;
import dev.kiln.formats.NotebookCell;
import dev.kiln.formats.NotebookFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code kiln import}. */
@Command(
    name = "import",
    description =
        "Turns Databricks' exports (source, .dbc, HTML, .ipynb) into Kiln notebooks under a folder.",
    footer = "%nExample: kiln import project.dbc notebooks/",
    exitCodeOnExecutionException = 2)
final class ImportCommand implements Callable<Integer> {
  @Parameters(index = "0", paramLabel = "SRC", description = "An export, or a folder of them.")
  private Path source = Path.of("");

  @Parameters(index = "1", paramLabel = "DEST", description = "The folder to write to.")
  private Path destination = Path.of("");

  @Mixin private Targets targets = new Targets();

  @Override
  public Integer call() throws IOException {
    List<NotebookFiles.Found> all = NotebookFiles.find(source);
    targets.requireFree(all.stream().map(this::targetOf).toList());
    for (NotebookFiles.Found each : all) {
      Ipynb.write(each.notebook(), targetOf(each));
      System.out.println(targetOf(each));
      List<NotebookCell> cells = each.notebook().cells();
      Map<String, List<String>> foreign = new TreeMap<>();
      for (int i = 0; i < cells.size(); i++) {
        String number = String.valueOf(i + 1);
        cells
            .get(i)
            .foreignLanguage()
            .ifPresent(
                language ->
                    foreign.computeIfAbsent(language, unused -> new ArrayList<>()).add(number));
      }
      foreign.forEach(
          (language, numbers) ->
              System.out.println(
                  "  "
                      + language
                      + " cells, kept but not runnable: "
                      + String.join(", ", numbers)));
    }
    return 0;
  }

  private Path targetOf(NotebookFiles.Found notebook) {
    return destination.resolve(notebook.name() + ".ipynb");
  }
}
