package dev.kiln.kernel.eval.internal;

import java.lang.reflect.Field;
import jdk.jshell.JShell;

/**
 * Keeps the classes of several JShells apart. Each numbers its classes from 1, and has no setting
 * for that.
 */
public final class SnippetNumbers {
  private SnippetNumbers() {}

  public static void startAt(JShell shell, int first) {
    try {
      Field next = JShell.class.getDeclaredField("nextKeyIndex");
      next.setAccessible(true);
      next.setInt(shell, first);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("This JDK has no field nextKeyIndex in JShell", e);
    }
  }
}
