package dev.kiln.kernel.result;

import dev.kiln.kernel.output.MimeBundle;
import java.util.List;

/** How a cell ended. */
public sealed interface CellResult {
  /** It succeeded, with nothing more to show. */
  record Done() implements CellResult {}

  /** It ended its notebook, as a success. */
  record Exited(String value) implements CellResult {}

  record Value(MimeBundle bundle) implements CellResult {}

  /**
   * It failed.
   *
   * @param lines the whole report, which begins with the name and the message
   */
  record Failed(String name, String message, List<String> lines) implements CellResult {}
}
