package dev.kiln.kernel.eval;

import dev.kiln.kernel.cell.Code;
import dev.kiln.kernel.cell.Completions;
import dev.kiln.kernel.loading.CodeGraph;
import dev.kiln.kernel.source.SourceEdits;
import dev.kiln.kernel.source.Unit;
import java.util.Map;
import java.util.Optional;

/** How an engine such as Spark takes part in Java cells. Called on the cell thread. */
public interface CellCodePlugin {
  /** May add to a unit's source. If the result doesn't compile, the unit is taken as written. */
  default void edit(Unit unit, SourceEdits edits) {}

  /**
   * Called before compiled code runs.
   *
   * @param code what it was compiled from
   * @param reach what it can lead to
   */
  default void beforeRun(Code code, CodeGraph.Reach reach) throws Exception {}

  /** Whether a type with this qualified name would be mistaken for one of the engine's. */
  default boolean reserves(String typeName) {
    return false;
  }

  /** Whether the engine may call the notebook's code when no cell is running, as a stream does. */
  default boolean runsCodeInBackground() {
    return false;
  }

  /** Values that the engine keeps for the user outside variables, by how the user knows them. */
  default Map<String, Object> heldValues() {
    return Map.of();
  }

  /** Whether an object belongs to the engine as a whole, and so to no variable in particular. */
  default boolean isShared(Object value) {
    return false;
  }

  /** Whether a completion is a library's inner workings, which Java can see but shouldn't use. */
  default boolean hides(String completion) {
    return false;
  }

  /** Completes text that ends inside a string literal, which begins at {@code literal}. */
  default Optional<Completions> completeLiteral(Code before, Code literal) {
    return Optional.empty();
  }
}
