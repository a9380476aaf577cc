package dev.kiln.kernel.source;

import dev.kiln.kernel.cell.Location;

/**
 * One of javac's errors, at its place in a cell.
 *
 * @param code javac's key, such as {@code compiler.err.ref.ambiguous}
 */
public record CompileError(Location place, String code, String message) {
  /** The name that the error points at, or the one before the dot that it points at. */
  public String nameAt() {
    String text = place.cell().text();
    int start = Math.min(place.offset(), text.length());
    int end = start;
    while (start > 0 && Character.isJavaIdentifierPart(text.charAt(start - 1))) {
      start--;
    }
    while (end < text.length() && Character.isJavaIdentifierPart(text.charAt(end))) {
      end++;
    }
    return text.substring(start, end);
  }

  /** Whether a later cell could mend it, by declaring what it names. */
  public boolean isMissingName() {
    // javac points at the dot before a member that a known type lacks.
    return (code.startsWith("compiler.err.cant.resolve")
            && !place.cell().text().startsWith(".", place.offset()))
        || code.equals("compiler.err.doesnt.exist");
  }
}
