package dev.kiln.kernel.source;

import com.sun.source.tree.Tree;
import dev.kiln.kernel.cell.Code;
import java.util.Collection;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Changes to a cell's text on its way to the compiler. */
public final class SourceEdits {
  /** Replaces the text between two offsets in the cell. */
  record Edit(int start, int end, String text) {}

  private final NavigableMap<Integer, Edit> byStart = new TreeMap<>();

  /** Puts text before and after a node of the unit's tree. */
  public void surround(Unit unit, Tree node, String before, String after) {
    Code code = unit.codeOf(node);
    replace(code.slice(0, 0), before);
    replace(code.from(code.end() - code.start()), after);
  }

  public void replace(Code code, String text) {
    byStart.merge(
        code.start(),
        new Edit(code.start(), code.end(), text),
        (earlier, later) ->
            new Edit(
                earlier.start(),
                Math.max(earlier.end(), later.end()),
                earlier.text() + later.text()));
  }

  Collection<Edit> within(Code code) {
    return byStart.subMap(code.start(), true, code.end(), true).values();
  }

  public SourceEdits copy() {
    SourceEdits copy = new SourceEdits();
    copy.byStart.putAll(byStart);
    return copy;
  }

  public int size() {
    return byStart.size();
  }
}
