package dev.kiln.magics.dbutils;

import dev.kiln.home.FileLocks;
import java.io.IOException;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** Throws an IOException as it is, undeclared, as Databricks' Scala utilities do. */
final class Unchecked {
  private Unchecked() {}

  static <T> T get(FileLocks.Work<T> work) {
    try {
      return work.run();
    } catch (IOException e) {
      throw ExceptionUtils.asRuntimeException(e);
    }
  }

  /** Returns true, the result of a command that didn't fail. */
  static boolean run(FileLocks.Action action) {
    return get(
        () -> {
          action.run();
          return true;
        });
  }
}
