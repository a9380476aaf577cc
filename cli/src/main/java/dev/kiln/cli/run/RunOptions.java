package dev.kiln.cli.run;

import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of {@code kiln run} that each notebook's run reads. */
final class RunOptions {
  @Option(
      names = "--param",
      paramLabel = "NAME=VALUE",
      description = "Set a widget, or a variable of the cell tagged `parameters`.")
  Map<String, String> parameters = new LinkedHashMap<>();

  @Option(
      names = "--timeout",
      paramLabel = "S",
      description = "Stop a cell, or the wait for streams at the end, after S seconds.")
  @Nullable Double timeout;

  @Option(names = "--allow-errors", description = "Go on after a failing cell, and don't count it.")
  boolean allowErrors;

  @Option(names = "--check", description = "Compare the outputs with the saved ones.")
  boolean check;

  /** Set when the user presses Ctrl-C. */
  volatile boolean cancelled;
}
