package dev.kiln.cli;

import dev.kiln.home.Home;
import dev.kiln.home.PythonEnvironment;
import dev.kiln.runner.FastStart;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code kiln setup}. */
@Command(
    name = "setup",
    description =
        "Fetches and prepares now what `kiln lab` and a %%python cell would on their first run, for a machine that will be offline.",
    footer = "%nExample: sudo KILN_CACHE=/var/cache/kiln kiln setup --workshop")
final class SetupCommand implements Callable<Integer> {
  @Option(names = "--workshop", description = "Fetch JupyterHub too.")
  private boolean workshop;

  @Option(names = "--no-python", description = "Leave out PySpark, which %%python cells need.")
  private boolean noPython;

  @Override
  public Integer call() throws IOException {
    PythonEnvironment.LAB.ensure(Home.cache());
    if (workshop) {
      PythonEnvironment.HUB.ensure(Home.cache());
    }
    if (!noPython && Home.setting("KILN_PYTHON").isEmpty()) {
      PythonEnvironment.PYSPARK.ensure(Home.cache());
    }
    FastStart.prepare();
    System.out.println("Everything is ready in " + Home.cache());
    return 0;
  }
}
