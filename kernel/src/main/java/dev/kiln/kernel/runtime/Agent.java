package dev.kiln.kernel.runtime;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.nio.file.Path;
import java.util.jar.JarFile;
import org.jspecify.annotations.Nullable;

/**
 * The kernel's jar is also a Java agent, which is the JDK's public way to change how classes load.
 */
public final class Agent {
  private static volatile @Nullable Instrumentation instrumentation;

  private Agent() {}

  public static void premain(String options, Instrumentation given) {
    instrumentation = given;
  }

  /**
   * Puts a jar on the JVM's own class path. On a child loader, {@code DriverManager} would keep its
   * drivers from Spark, and {@code ServiceLoader} would miss it on the JDK's pool threads.
   */
  public static void addToClassPath(Path jar) throws IOException {
    try (JarFile file = new JarFile(jar.toFile())) {
      instrumentation().appendToSystemClassLoaderSearch(file);
    }
  }

  public static Instrumentation instrumentation() {
    return requireNonNull(instrumentation, "This JVM was started without Kiln's -javaagent");
  }
}
