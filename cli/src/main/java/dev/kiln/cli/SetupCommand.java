package dev.kiln.cli;

import dev.kiln.home.Home;
import dev.kiln.jupyter.PythonEnvironment;
import dev.kiln.runner.FastStart;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code kiln setup}. */
@Command(
    name = "setup",
    description =
        "Fetches and prepares now what `kiln lab` would on its first run, for a machine that will be offline.",
    footer = "%nExample: sudo KILN_CACHE=/var/cache/kiln kiln setup --workshop")
final class SetupCommand implements Callable<Integer> {
  @Option(names = "--workshop", description = "Fetch JupyterHub too.")
  private boolean workshop;

  @Override
  public Integer call() throws IOException {
    PythonEnvironment.LAB.ensure(Home.cache());
    if (workshop) {
      PythonEnvironment.HUB.ensure(Home.cache());
    }
    FastStart.prepare();
    System.out.println("Everything is ready in " + Home.cache());
    return 0;
  }
}
