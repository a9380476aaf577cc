package dev.kiln.kernel.imports;

import dev.kiln.kernel.source.JavaText;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * An import declaration.
 *
 * @param container the package or class before the last dot
 * @param member what follows it: a name, or {@code *}
 */
public record Import(boolean isStatic, String container, String member) {
  private static final Pattern FORM =
      Pattern.compile("(?:import\\s+)?(static\\s+)?([^;]+)\\.([^;.]+);?");

  /** Reads a declaration, with or without its keyword and semicolon. Empty if it has no dot. */
  public static Optional<Import> parse(String text) {
    Matcher parts = FORM.matcher(JavaText.masked(text).strip());
    return parts.matches()
        ? Optional.of(
            new Import(
                parts.group(1) != null,
                parts.group(2).replaceAll("\\s*\\.\\s*", ".").strip(),
                parts.group(3).strip()))
        : Optional.empty();
  }

  public boolean isWildcard() {
    return member.equals("*");
  }

  Import of(String name) {
    return new Import(isStatic, container, name);
  }

  @Override
  public String toString() {
    return "import " + (isStatic ? "static " : "") + container + "." + member + ";";
  }
}
