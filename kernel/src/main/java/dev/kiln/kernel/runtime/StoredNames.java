package dev.kiln.kernel.runtime;

import dev.kiln.kernel.loading.CellClassLoader;
import dev.kiln.kernel.naming.CellNames;
import java.io.Serializable;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Maps the class names in stored data to a notebook's types. A type that was redefined is stored
 * under a version's name, and Kiln 0.1.0 named each type after its place in the session.
 *
 * @param current for each type's declared name, its name in the JVM
 */
public record StoredNames(Map<String, String> current) implements Serializable {
  private static final String FIRST_RELEASE = "REPL\\.\\$JShell\\$\\d+[A-Z]*\\$";
  private static final Pattern ADDED =
      Pattern.compile(
          FIRST_RELEASE
              + "|"
              + "("
              + Pattern.quote(CellNames.VERSION)
              + "|"
              + Pattern.quote(CellNames.RELOAD)
              + ")\\d+\\.");
  private static final Pattern ARRAY = Pattern.compile("(\\[+L)(.*);");

  /** Those of the calling code's notebook. An executor knows of none. */
  public static StoredNames ofCaller() {
    return new StoredNames(
        CellClassLoader.ofCaller().map(CellClassLoader::currentNames).orElse(Map.of()));
  }

  public static String declaredNameOf(String stored) {
    return ADDED.matcher(stored).replaceFirst("");
  }

  static boolean isOfFirstRelease(String stored) {
    return stored.matches(FIRST_RELEASE + ".*");
  }

  public String currentNameOf(String stored) {
    Matcher array = ARRAY.matcher(stored);
    return array.matches()
        ? array.group(1) + currentNameOf(array.group(2)) + ";"
        : current.getOrDefault(declaredNameOf(stored), stored);
  }
}
