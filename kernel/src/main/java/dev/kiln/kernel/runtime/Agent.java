package dev.kiln.kernel.runtime;

import static java.util.Objects.requireNonNull;

import java.lang.instrument.Instrumentation;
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

  public static Instrumentation instrumentation() {
    return requireNonNull(instrumentation, "This JVM was started without Kiln's -javaagent");
  }
}
