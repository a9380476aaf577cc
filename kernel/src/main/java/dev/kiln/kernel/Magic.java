package dev.kiln.kernel;

import dev.kiln.kernel.cell.CellFailure;
import dev.kiln.kernel.cell.Code;
import dev.kiln.kernel.cell.Completions;
import dev.kiln.kernel.output.MimeBundle;
import java.util.List;
import java.util.Optional;

/** A kind of cell that opens with {@code %name}. Called on the cell thread only. */
public interface Magic {
  String name();

  /** How to use it, in a line for {@code %help}. */
  String usage();

  /**
   * Runs a cell and returns its result, if it has one.
   *
   * @param body all that follows the name
   */
  Optional<MimeBundle> run(Code body) throws Exception;

  /**
   * Whether, written with one {@code %}, it takes only its line, and may stand between Java
   * statements, as in IJava.
   */
  default boolean takesOneLine() {
    return false;
  }

  /**
   * Runs it for a statement such as {@code var added = %jars lib}, and returns the variable's
   * value.
   */
  default List<String> runForValue(Code body) throws Exception {
    throw new CellFailure(
        "UsageError", "%" + name() + " gives no value. Put it on a line of its own.");
  }

  /** For such a magic, whether the next line has more of its arguments. */
  default boolean goesOnWith(String line) {
    return false;
  }

  /** Describes what stands at the end of a body, or else the magic. */
  default String inspect(Code typed) throws Exception {
    return usage();
  }

  /** Completes a body that ends at the cursor. */
  default Completions complete(Code typed) throws Exception {
    return Completions.none(typed.end());
  }
}
