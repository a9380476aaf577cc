package dev.kiln.spark.tasks;

import java.lang.ref.WeakReference;
import java.lang.reflect.Field;
import org.jspecify.annotations.Nullable;

/**
 * A static field that tasks read from the driver: a notebook variable, or a field of a cell class.
 *
 * @param loader that of its notebook, which may have ended
 * @param owner the binary name of its class
 * @param label how its author knows it
 * @param isVariable whether it is a notebook variable, whose class has no initializer to set off
 */
record SharedField(
    WeakReference<ClassLoader> loader,
    String owner,
    String name,
    String label,
    boolean isVariable,
    boolean isFinal) {
  @Nullable Object read() {
    ClassLoader notebook = loader.get();
    if (notebook == null) {
      return null;
    }
    try {
      Field field = Class.forName(owner, false, notebook).getDeclaredField(name);
      field.setAccessible(true);
      return field.get(null);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("The field behind " + label + " is missing", e);
    }
  }
}
