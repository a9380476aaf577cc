package dev.kiln.magics.notebooks;

import dev.kiln.kernel.CellResult;
import dev.kiln.kernel.Kernel;
import dev.kiln.kernel.cell.Cell;
import dev.kiln.kernel.cell.NotebookExit;
import dev.kiln.magics.dbutils.Help;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Function;

/** {@code dbutils.notebook}: one notebook as a step of another. */
public final class NotebookUtils {
  private static final int MAX_RESULT_CHARS = 5_000_000;

  /** Another notebook failed or ran out of time. */
  public static final class WorkflowException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    WorkflowException(String message) {
      super(message);
    }
  }

  /** Lends a kernel with no variables, its own widgets and its own temporary views. */
  public interface FreshKernels {
    String use(Map<String, String> arguments, Function<Kernel, String> work) throws Exception;
  }

  private final CallStack stack;
  private final FreshKernels kernels;

  public NotebookUtils(CallStack stack, FreshKernels kernels) {
    this.stack = stack;
    this.kernels = kernels;
  }

  /** Runs a notebook with no arguments. */
  public String run(String path, int timeoutSeconds) {
    return run(path, timeoutSeconds, Map.of());
  }

  /**
   * Runs a notebook, and returns what it passed to {@link #exit}, or the empty string. Global
   * temporary views are shared with it; variables are not. Calls from several threads take turns.
   *
   * @param timeoutSeconds 0 for no limit
   * @param arguments values for its widgets
   */
  public synchronized String run(String path, int timeoutSeconds, Map<String, String> arguments) {
    try {
      return stack.enter(
          path,
          cells -> kernels.use(arguments, kernel -> runAll(kernel, cells, path, timeoutSeconds)));
    } catch (Exception e) {
      throw org.apache.commons.lang3.exception.ExceptionUtils.asRuntimeException(e);
    }
  }

  /** Ends this notebook as a success, with a result for the one that ran it. */
  @SuppressWarnings("DoNotCallSuggester")
  public void exit(String value) {
    if (value.length() > MAX_RESULT_CHARS) {
      throw new IllegalArgumentException(
          "A notebook's result can be 5 MB at most. Write a file, and return its path.");
    }
    throw new NotebookExit(value);
  }

  /** Lists the methods. */
  public void help() {
    System.out.println(Help.of("notebook").summary());
  }

  private static String runAll(Kernel kernel, List<Cell> cells, String path, int timeoutSeconds) {
    Instant deadline = timeoutSeconds > 0 ? Instant.now().plusSeconds(timeoutSeconds) : Instant.MAX;
    BooleanSupplier late = () -> Instant.now().isAfter(deadline);
    for (Cell cell : cells) {
      CellResult result = kernel.execute(cell, kernel.interruptAt(deadline));
      if (result instanceof CellResult.Exited exited) {
        return exited.value();
      }
      if (late.getAsBoolean()) {
        throw new WorkflowException(
            path + " timed out after " + timeoutSeconds + " s, in " + cell.label());
      }
      if (result instanceof CellResult.Failed failed) {
        throw new WorkflowException(cell.label() + " failed: " + String.join("\n", failed.lines()));
      }
      if (result instanceof CellResult.Value value) {
        kernel.output().display(value.bundle());
      }
    }
    return "";
  }
}
