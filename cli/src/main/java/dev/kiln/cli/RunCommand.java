package dev.kiln.cli;

import dev.kiln.runner.RunOptions;
import dev.kiln.runner.Runner;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code kiln run}. */
@Command(
    name = "run",
    description =
        "Runs notebooks, each in a fresh kernel, with no Python. Exits with 0 if all passed, 1 if a cell or check failed,"
            + " 2 for bad usage or an unreadable notebook, 3 after a time-out, and 4 if a kernel died.",
    footer = "%nExample: kiln run reports/ --param day=2025-01-31 --junit results.xml",
    exitCodeOnExecutionException = Runner.UNUSABLE)
final class RunCommand implements Callable<Integer> {

  @Parameters(
      paramLabel = "PATH",
      arity = "1..*",
      description = "Notebooks, Databricks exports, or folders of them.")
  private List<Path> paths = List.of();

  @Option(
      names = "--output",
      paramLabel = "F",
      description =
          "Write the notebook with its outputs to F; for a folder or several, under the folder F.")
  private @Nullable Path output;

  @Option(names = "--junit", paramLabel = "F", description = "Write a JUnit XML report.")
  private @Nullable Path junit;

  @Option(names = "--html", paramLabel = "F", description = "Write one self-contained HTML report.")
  private @Nullable Path html;

  @Option(
      names = "--jobs",
      paramLabel = "N",
      description = "Run N notebooks at a time. Default: 1.")
  private int jobs = 1;

  @Option(names = "--isolated", description = "Use an empty home, and delete it afterwards.")
  private boolean isolated;

  @Option(
      names = "--param",
      paramLabel = "NAME=VALUE",
      description = "Set a widget, or a variable of the cell tagged `parameters`.")
  private Map<String, String> parameters = new LinkedHashMap<>();

  @Option(
      names = "--timeout",
      paramLabel = "S",
      description = "Stop a cell, or the wait for streams at the end, after S seconds.")
  private @Nullable Double timeoutSeconds;

  @Option(names = "--allow-errors", description = "Go on after a failing cell, and don't count it.")
  private boolean allowErrors;

  @Option(names = "--check", description = "Compare the outputs with the saved ones.")
  private boolean check;

  @Override
  public Integer call() throws Exception {
    RunOptions options =
        new RunOptions(parameters, timeoutSeconds, allowErrors, check, jobs, isolated);
    return new Runner(paths, options, new Runner.Reports(output, junit, html)).run();
  }
}
