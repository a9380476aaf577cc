package dev.kiln.kernel.runtime;

import dev.kiln.kernel.loading.CellClassLoader;

/**
 * Replaces {@code Class.forName} in cell code, so that a type's declared name means its newest
 * definition.
 */
public final class ClassesByName {
  private ClassesByName() {}

  public static Class<?> forName(String name) throws ClassNotFoundException {
    ClassLoader loader = loaderOfCaller();
    return Class.forName(
        loader instanceof CellClassLoader cells
            ? cells.currentNames().getOrDefault(name, name)
            : name,
        true,
        loader);
  }

  /** An executor has no notebook, and its threads have the loader of all cell classes. */
  static ClassLoader loaderOfCaller() {
    return CellClassLoader.ofCaller()
        .map(ClassLoader.class::cast)
        .orElseGet(() -> Thread.currentThread().getContextClassLoader());
  }
}
