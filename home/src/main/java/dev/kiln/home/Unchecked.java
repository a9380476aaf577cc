package dev.kiln.home;

import java.io.IOException;

/**
 * Throws an IOException as it is, undeclared, as Scala does: in Spark, and in Databricks'
 * utilities.
 */
public final class Unchecked {
  private Unchecked() {}

  public static <T> T get(FileLocks.Work<T> work) {
    try {
      return work.run();
    } catch (IOException e) {
      throw Unchecked.<RuntimeException>undeclared(e);
    }
  }

  /** Returns true, the result of a command that didn't fail. */
  public static boolean run(FileLocks.Action action) {
    return get(
        () -> {
          action.run();
          return true;
        });
  }

  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
  private static <E extends Exception> E undeclared(Exception failure) throws E {
    throw (E) failure;
  }
}
