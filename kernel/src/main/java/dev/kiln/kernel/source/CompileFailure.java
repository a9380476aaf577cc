package dev.kiln.kernel.source;

import static java.util.stream.Collectors.joining;

import dev.kiln.kernel.cell.CellFailure;
import dev.kiln.kernel.cell.Location;
import dev.kiln.kernel.naming.CellNames;
import java.util.List;

/** The compiler refused a cell. Its message shows each error's line with a caret. */
public final class CompileFailure extends CellFailure {
  private static final long serialVersionUID = 1L;
  private static final int MAX_ERRORS = 3;
  private static final int MAX_DETAIL_LINES = 4;
  private static final int CONTEXT_CHARS = 80;

  private final String source;
  private final transient List<CompileError> errors;

  /** {@code source} is the statement or declaration that has the first error. */
  public CompileFailure(List<CompileError> errors, String source) {
    super(
        "CompileError",
        errors.stream()
            .map(CompileFailure::explain)
            .distinct()
            .limit(MAX_ERRORS)
            .collect(joining("\n")));
    this.source = source;
    this.errors = errors;
  }

  /** Where in its cell the first error is. */
  public int firstOffset() {
    return errors.get(0).place().offset();
  }

  public List<CompileError> errors() {
    return errors;
  }

  public String source() {
    return source;
  }

  private static String explain(CompileError error) {
    String whole = CellNames.plain(error.message());
    // Package names are noise, unless they are what tells two classes apart.
    String message =
        whole.contains("both class")
                || whole.contains("both interface")
                || error.code().endsWith("doesnt.exist")
            ? whole
            : CellNames.withoutPackages(whole);
    Location place = error.place();
    String line = place.lineText().replace('\t', ' ');
    int column = Math.min(place.column(), line.length());
    int from = Math.max(0, column - CONTEXT_CHARS);
    String label = "  line " + place.line() + ": ";
    return message
            .lines()
            .filter(detail -> !detail.matches("\\s*location: class\\s*"))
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
