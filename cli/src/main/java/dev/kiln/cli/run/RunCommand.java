package dev.kiln.cli.run;

import dev.kiln.formats.Ipynb;
import dev.kiln.formats.Notebook;
import dev.kiln.home.Home;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code kiln run}. */
@Command(
    name = "run",
    description =
        "Runs a notebook from top to bottom, with no Python. Exits with 0 if it passed, 1 if a cell failed, 2 if it can't be read, and 4 if the kernel died.",
    footer = "%nExample: kiln run notebooks/top-n.ipynb --output out/top-n.ipynb",
    exitCodeOnExecutionException = RunStatus.UNUSABLE)
public final class RunCommand implements Callable<Integer> {
  @Parameters(paramLabel = "NOTEBOOK", description = "The .ipynb file.")
  private Path file = Path.of("");

  @Option(
      names = "--output",
      paramLabel = "F",
      description = "Write the notebook with its outputs to F, also after a failure.")
  private @Nullable Path output;

  @Option(names = "--allow-errors", description = "Go on after a failing cell, and exit with 0.")
  private boolean allowErrors;

  @Override
  public Integer call() throws IOException {
    Notebook notebook = Ipynb.read(file);
    if (output != null) {
      // Found now, and not after an hour's run.
      Path folder = Files.createDirectories(output.toAbsolutePath().getParent());
      if (Files.isDirectory(output) || !Files.isWritable(folder)) {
        throw new IOException(
            "The output can't be written to " + output + ": name a file in a writable folder.");
      }
    }
    RunStatus status =
        new NotebookRun(file, notebook, allowErrors, System.out).run(Home.fromEnvironment().open());
    if (output != null) {
      Ipynb.write(notebook, output);
    }
    return status.exitCode;
  }
}
