package dev.kiln.runner;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How notebooks are run.
 *
 * @param parameters values for widgets, and for the variables of the cell tagged {@code parameters}
 * @param timeoutSeconds for each cell, and for the wait for streams at the end
 * @param allowErrors whether to go on after a failing cell, and not count it
 * @param check whether to compare outputs with the saved ones
 * @param jobs how many notebooks run at a time
 * @param isolated whether to use an empty home, which is deleted afterwards
 */
public record RunOptions(
    Map<String, String> parameters,
    @Nullable Double timeoutSeconds,
    boolean allowErrors,
    boolean check,
    int jobs,
    boolean isolated) {
  public RunOptions {
    if (jobs < 1 || (timeoutSeconds != null && !(timeoutSeconds > 0))) {
      throw new IllegalArgumentException("--jobs and --timeout must be above 0.");
    }
  }
}
