package dev.kiln.packaging;

import dev.kiln.kernel.cell.Code;
import dev.kiln.kernel.eval.CheckedCode;
import java.util.List;
import java.util.Map;

/** A part of a notebook, in the order in which they would run. */
sealed interface Piece {
  Code code();

  record Java(CheckedCode checked) implements Piece {
    @Override
    public Code code() {
      return checked.code();
    }
  }

  /** The body of a magic that a dry run leaves undone. */
  record OfMagic(String name, Code code) implements Piece {}

  /** A notebook that {@code %run} or {@code %load} brings in. */
  record Included(Code code, Map<String, String> widgets, List<Piece> pieces) implements Piece {}

  /** The end of the cell tagged {@code parameters}. */
  record ParametersEnd(Code code) implements Piece {}
}
