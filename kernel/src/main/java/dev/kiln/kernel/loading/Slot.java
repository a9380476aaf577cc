package dev.kiln.kernel.loading;

import java.lang.reflect.Field;

/**
 * The static field that holds a notebook variable.
 *
 * @param holder the name of its class, which is in the unnamed package and unique in the process
 */
public record Slot(String holder, String name) {
  public Field fieldIn(ClassLoader loader) {
    try {
      return loader.loadClass(holder).getField(name);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("The field behind " + name + " is missing", e);
    }
  }
}
