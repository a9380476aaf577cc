package dev.kiln.kernel.bytecode;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The names that JShell gives to cell code. Each snippet is wrapped in a class such as {@code
 * REPL.$JShell$12B}, and what it declares is a static member of that wrapper.
 */
public final class CellNames {
  public static final String ENTRY_POINT = "do_it$";

  private static final Pattern WRAPPER = Pattern.compile("REPL[./]\\$JShell\\$\\d+[A-Z]*");
  private static final Pattern QUALIFIER =
      Pattern.compile("(REPL[./])?\\$JShell\\$\\d+[A-Z]*[$.]+");

  private CellNames() {}

  /** The internal name of the wrapper that a class is or lies in, if it is cell code. */
  public static Optional<String> wrapperOf(String className) {
    Matcher wrapper = WRAPPER.matcher(className);
    return wrapper.lookingAt() ? Optional.of(wrapper.group().replace('.', '/')) : Optional.empty();
  }

  static boolean isWrapper(String className) {
    return WRAPPER.matcher(className).matches();
  }

  /** Whether a variable is one that JShell made to hold an expression's value. */
  public static boolean isTemporary(String variable) {
    return variable.matches("\\$\\d+");
  }

  /** The text with cell code named as its author named it. */
  public static String plain(String text) {
    return QUALIFIER.matcher(text).replaceAll("");
  }
}
