package dev.kiln.kernel.source;

import com.sun.source.tree.Tree;
import dev.kiln.kernel.cell.Code;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Insertions into a unit's text. None holds a line end, so line numbers stay true. */
public final class SourceEdits {
  private final NavigableMap<Integer, String> insertions = new TreeMap<>();

  /** Inserts text at an offset in the cell. */
  void insertInCell(int offset, String text) {
    insertions.merge(offset, text, String::concat);
  }

  /** Puts text before and after a node of the unit's tree. */
  public void surround(Unit unit, Tree node, String before, String after) {
    insertInCell(unit.code().start() + unit.offsetOf().applyAsInt(node), before);
    insertInCell(unit.code().start() + unit.endOf().applyAsInt(node), after);
  }

  public String applyTo(Code code) {
    StringBuilder text = new StringBuilder(code.text());
    insertions
        .descendingMap()
        .forEach((offset, insertion) -> text.insert(offset - code.start(), insertion));
    return text.toString();
  }
}
