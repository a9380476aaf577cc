package dev.kiln.magics.notebooks;

import dev.kiln.home.Unchecked;
import dev.kiln.kernel.Kernel;
import dev.kiln.kernel.cell.Cell;
import dev.kiln.kernel.cell.NotebookExit;
import dev.kiln.kernel.result.CellResult;
import dev.kiln.kernel.runtime.Checkpoint;
import dev.kiln.magics.help.Help;
import java.time.Instant;
import java.util.List;
import java.util.Map;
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

  /** Opens child notebooks. */
  public interface Children {
    /**
     * Lends the kernel of a new notebook, with the arguments in its widgets, and closes it
     * afterwards.
     */
    String use(CallStack stack, Map<String, String> arguments, Function<Kernel, String> work);
  }

  private final CallStack stack;
  private final Children children;

  public NotebookUtils(CallStack stack, Children children) {
    this.stack = stack;
    this.children = children;
  }

  /** Runs a notebook with no arguments. */
  public String run(String path, int timeoutSeconds) {
    return run(path, timeoutSeconds, Map.of());
  }

  /**
   * Runs a notebook, and returns what it passed to {@link #exit}, or the empty string. Global
   * temporary views are shared with it; variables are not. Calls from several threads run at once.
   *
   * @param timeoutSeconds 0 for no limit
   * @param arguments values for its widgets
   */
  public String run(String path, int timeoutSeconds, Map<String, String> arguments) {
    CallStack.Target target = Unchecked.get(() -> stack.resolve(path));
    return children.use(
        stack.forChild(target),
        arguments,
        kernel -> runAll(kernel, target.cells(), path, timeoutSeconds));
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

    for (Cell cell : cells) {
      CellResult result = kernel.execute(cell, kernel.interruptAt(deadline));
      if (result instanceof CellResult.Exited exited) {
        return exited.value();
      }
      if (kernel.isStopped()) {
        // An error, so that code which retries failed notebooks doesn't retry this one.
        throw new Checkpoint.Stopped();
      }
      if (Instant.now().isAfter(deadline)) {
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
