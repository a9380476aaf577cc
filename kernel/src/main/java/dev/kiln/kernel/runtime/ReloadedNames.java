package dev.kiln.kernel.runtime;

import dev.kiln.kernel.loading.Reloads;
import java.util.Locale;
import java.util.ResourceBundle;

/**
 * What a rebuilt class's look-ups by name go through, to find what its own build has. Runs on
 * executors too.
 */
public final class ReloadedNames {
  private ReloadedNames() {}

  public static String ofClass(String name, int reload) {
    String file = name.replace('.', '/') + ".class";
    return ofResource(file, reload).equals(file)
        ? name
        : ofResource(file, reload).replaceFirst("\\.class$", "").replace('/', '.');
  }

  public static String ofResource(String name, int reload) {
    String root = name.startsWith("/") ? "/" : "";
    for (int count = reload; count > 0; count--) {
      String moved = Reloads.folderOf(count) + name.substring(root.length());
      if (Thread.currentThread().getContextClassLoader().getResource(moved) != null) {
        return root + moved;
      }
    }
    return name;
  }

  /**
   * For {@code Class.getResource}, which looks for a relative name in the class's own, new package.
   */
  public static String ofClassResource(String name, int reload) {
    return name.startsWith("/") ? ofResource(name, reload) : name;
  }

  public static Class<?> forName(String name, boolean initialize, ClassLoader loader, int reload)
      throws ClassNotFoundException {
    return Class.forName(ofClass(name, reload), initialize, loader);
  }

  public static ResourceBundle getBundle(String name, int reload) {
    return getBundle(name, Locale.getDefault(), reload);
  }

  public static ResourceBundle getBundle(String name, Locale locale, int reload) {
    String moved =
        ofResource(name.replace('.', '/') + ".properties", reload)
            .replaceFirst("\\.properties$", "")
            .replace('/', '.');
    return ResourceBundle.getBundle(
        ofClass(moved, reload), locale, Thread.currentThread().getContextClassLoader());
  }
}
