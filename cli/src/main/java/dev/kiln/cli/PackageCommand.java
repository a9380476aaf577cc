package dev.kiln.cli;

import static java.util.stream.Collectors.joining;

import dev.kiln.packaging.Packager;
import dev.kiln.runner.Runner;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code kiln package}. */
@Command(
    name = "package",
    description =
        "Makes a notebook a job that plain Spark runs: a jar, or a Maven project with its source. Exits with 1 if a cell can't go along.",
    footer = "%nExample: kiln package report.ipynb report.jar",
    exitCodeOnExecutionException = Runner.UNUSABLE)
@SuppressWarnings("NullAway.Init")
final class PackageCommand implements Callable<Integer> {
  @Parameters(
      index = "0",
      paramLabel = "NOTEBOOK",
      description = "A notebook or a Databricks export.")
  private Path notebook;

  @Parameters(
      index = "1",
      paramLabel = "OUT",
      description = "A file whose name ends in .jar, or a new folder for a project.")
  private Path target;

  @Override
  public Integer call() throws Exception {
    Packager.Result result = Packager.pack(notebook, target);
    result.problems().forEach(System.out::println);
    if (!result.problems().isEmpty()) {
      return 1;
    }
    if (Files.isDirectory(target)) {
      System.out.println(
          "Wrote a Maven project in " + target + ". Its README says how to build and submit it.");
    } else {
      System.out.println(
          "Wrote "
              + target
              + ". Run it with:\n  spark-submit "
              + (result.packages().isEmpty()
                  ? ""
                  : "--packages " + String.join(",", result.packages()) + " ")
              + forShell(target.toString()));
      if (!result.parameters().isEmpty()) {
        System.out.println(
            "It takes "
                + result.parameters().stream()
                    .map(name -> forShell("--" + name + "=VALUE"))
                    .collect(joining(" ")));
      }
    }
    return 0;
  }

  private static String forShell(String word) {
    return word.matches("[\\w./=-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
  }
}
