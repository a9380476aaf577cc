package dev.kiln.kernel.loading.internal;

import java.lang.invoke.MethodHandles;

/**
 * Replaces the JVM's system class loader. The public way, {@code java.system.class.loader}, would
 * turn the class archive off.
 */
public final class SystemLoader {
  private SystemLoader() {}

  /**
   * The JDK gives that loader to the threads of every ForkJoinPool, so {@code ServiceLoader} then
   * finds added libraries there too.
   */
  public static void replaceWith(ClassLoader loader) {
    ClassLoader old = ClassLoader.getSystemClassLoader();
    try {
      MethodHandles.privateLookupIn(ClassLoader.class, MethodHandles.lookup())
          .findStaticVarHandle(ClassLoader.class, "scl", ClassLoader.class)
          .setVolatile(loader);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("This JDK has no field scl in ClassLoader", e);
    }
    Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> old.equals(thread.getContextClassLoader()))
        .forEach(thread -> thread.setContextClassLoader(loader));
  }
}
