package dev.kiln.kernel.source;

import dev.kiln.kernel.cell.Code;
import java.util.ArrayList;
import java.util.List;
import jdk.jshell.SourceCodeAnalysis;
import jdk.jshell.SourceCodeAnalysis.Completeness;
import jdk.jshell.SourceCodeAnalysis.CompletionInfo;

/** Cuts a Java cell into the pieces that JShell takes one at a time. */
public final class CellSplitter {
  /** JShell scans all that it is given, so a long cell is fed to it through a window. */
  private static final int WINDOW = 2048;

  /** One declaration, statement or expression, without the blanks and comments around it. */
  public record Piece(Code code, Completeness completeness) {}

  private CellSplitter() {}

  public static List<Piece> split(Code code, SourceCodeAnalysis analysis) {
    String text = JavaText.masked(code.text()).stripTrailing();
    List<Piece> pieces = new ArrayList<>();
    int start = 0;
    while (start < text.length()) {
      if (Character.isWhitespace(text.charAt(start)) || text.charAt(start) == ';') {
        start++;
        continue;
      }
      Piece piece = next(code, text, start, analysis);
      pieces.add(piece);
      start = piece.code().end() - code.start();
    }
    return pieces;
  }

  private static Piece next(Code code, String text, int start, SourceCodeAnalysis analysis) {
    for (long width = WINDOW; ; width *= 2) {
      int end =
          start + width >= text.length()
              ? text.length()
              : text.indexOf('\n', (int) (start + width));
      end = end < 0 ? text.length() : end;
      CompletionInfo info = analysis.analyzeCompletion(text.substring(start, end));
      if (info.completeness() == Completeness.COMPLETE && !info.remaining().isBlank()) {
        return new Piece(
            code.slice(start, start + info.source().stripTrailing().length()),
            Completeness.COMPLETE);
      }
      if (end == text.length()) {
        return new Piece(code.slice(start, end), info.completeness());
      }
    }
  }
}
