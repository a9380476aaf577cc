package dev.kiln.kernel.definitions;

import dev.kiln.kernel.cell.Code;
import dev.kiln.kernel.source.SourceEdits;
import dev.kiln.kernel.source.Unit;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * A unit's code, and its edits.
 *
 * @param edits Kiln's own, which it needs
 * @param withPlugins those and the plugins', which are given up if they don't compile
 */
public record Written(Code code, SourceEdits edits, SourceEdits withPlugins) {
  static Written of(Unit unit, Consumer<SourceEdits> own, BiConsumer<Unit, SourceEdits> plugins) {
    Written written = new Written(unit.code(), new SourceEdits(), new SourceEdits());
    own.accept(written.edits);
    own.accept(written.withPlugins);
    plugins.accept(unit, written.withPlugins);
    return written;
  }

  boolean isEditedByPlugins() {
    return edits.size() != withPlugins.size();
  }
}
