package dev.kiln.kernel.runtime;

/** Turns {@code assert} on in cell code, in whichever JVM that code runs. */
public final class Assertions {
  private Assertions() {}

  /** Replaces the method of {@link Class} that a class with an {@code assert} asks as it starts. */
  public static boolean desiredAssertionStatus(Class<?> type) {
    return true;
  }
}
