package dev.kiln.kernel.loading;

import dev.kiln.kernel.naming.CellNames;
import java.util.Map;
import java.util.Set;

/**
 * The names in the JVM of the libraries' classes that were rebuilt. Names are internal names.
 *
 * @param count how many reloads there have been
 * @param current by declared name
 * @param replaced those of the earlier builds, which values may still have
 */
public record Reloads(int count, Map<String, String> current, Set<String> replaced) {
  static final Reloads NONE = new Reloads(0, Map.of(), Set.of());

  public String currentNameOf(String declared) {
    return current.getOrDefault(declared, declared);
  }

  public static String declaredNameOf(String loaded) {
    return loaded.startsWith(CellNames.RELOAD) ? loaded.substring(loaded.indexOf('/') + 1) : loaded;
  }

  /** The folder in which a reload's classes and resources lie. */
  public static String folderOf(int count) {
    return CellNames.RELOAD + count + "/";
  }
}
