package dev.kiln.cli;

import dev.kiln.packaging.NotebookCheck;
import dev.kiln.packaging.Problem;
import dev.kiln.runner.Runner;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code kiln compile}. */
@Command(
    name = "compile",
    description =
        "Type-checks notebooks and parses their SQL, without running them. Prints file:cell:line: message for each error, and then exits with 1.",
    footer = "%nExample: kiln compile reports/",
    exitCodeOnExecutionException = Runner.UNUSABLE)
final class CompileCommand implements Callable<Integer> {
  @Parameters(
      paramLabel = "PATH",
      arity = "1..*",
      description = "Notebooks, Databricks exports, or folders of them.")
  private List<Path> paths = List.of();

  @Override
  public Integer call() throws Exception {
    List<Problem> problems = NotebookCheck.problemsIn(paths);
    problems.forEach(System.out::println);
    return problems.isEmpty() ? 0 : 1;
  }
}
