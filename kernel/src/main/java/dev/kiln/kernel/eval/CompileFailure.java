package dev.kiln.kernel.eval;

import static java.util.stream.Collectors.joining;

import dev.kiln.kernel.bytecode.CellNames;
import dev.kiln.kernel.cell.CellFailure;
import dev.kiln.kernel.cell.Code;
import dev.kiln.kernel.cell.Location;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import jdk.jshell.Diag;

/** The compiler refused part of a cell. Its message shows each error's line with a caret. */
public final class CompileFailure extends CellFailure {
  private static final long serialVersionUID = 1L;
  private static final int MAX_ERRORS = 3;
  private static final int MAX_DETAIL_LINES = 4;
  private static final int CONTEXT_CHARS = 80;
  private static final Pattern PACKAGE = Pattern.compile("\\b(?:[a-z]\\w*\\.){2,}(?=[A-Z])");

  private final String code;
  private final String source;

  CompileFailure(Code unit, List<Diag> errors) {
    super(
        "CompileError",
        errors.stream()
            .limit(MAX_ERRORS)
            .map(error -> explain(unit, error))
            .distinct()
            .collect(joining("\n")));
    this.code = errors.get(0).getCode();
    this.source = unit.text();
  }

  /** javac's key for the first error, such as {@code compiler.err.ref.ambiguous}. */
  public String code() {
    return code;
  }

  /** The statement or declaration that was refused. */
  public String source() {
    return source;
  }

  private static String explain(Code unit, Diag error) {
    String whole = CellNames.plain(error.getMessage(Locale.ROOT));
    // Package names are noise, unless they are what tells two classes apart.
    String message =
        error.getCode().endsWith("ambiguous") && whole.contains("both class")
            ? whole
            : PACKAGE.matcher(whole).replaceAll("");
    Location place = unit.at((int) Math.max(0, error.getPosition()));
    String line = place.lineText().replace('\t', ' ');
    int column = Math.min(place.column(), line.length());
    int from = Math.max(0, column - CONTEXT_CHARS);
    String label = "  line " + place.line() + ": ";
    return message
            .lines()
            .filter(detail -> !detail.matches("\\s*location: class\\s*(\\$JShell.*)?"))
            .limit(MAX_DETAIL_LINES)
            .collect(joining("\n"))
        + "\n"
        + label
        + line.substring(from, Math.min(line.length(), column + CONTEXT_CHARS))
        + "\n"
        + " ".repeat(label.length() + line.codePointCount(from, column))
        + "^";
  }
}
