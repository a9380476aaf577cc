package dev.kiln.spark.interop.internal;

import java.lang.reflect.Field;

/** Reaches the fields for which Spark has no accessor. */
public final class PrivateFields {
  private PrivateFields() {}

  public static Object get(Class<?> owner, Object instance, String name) {
    try {
      return field(owner, name).get(instance);
    } catch (ReflectiveOperationException e) {
      throw changed(owner, name, e);
    }
  }

  public static void set(Class<?> owner, Object instance, String name, Object value) {
    try {
      field(owner, name).set(instance, value);
    } catch (ReflectiveOperationException e) {
      throw changed(owner, name, e);
    }
  }

  private static Field field(Class<?> owner, String name) throws NoSuchFieldException {
    Field field = owner.getDeclaredField(name);
    field.setAccessible(true);
    return field;
  }

  private static LinkageError changed(Class<?> owner, String name, Exception cause) {
    return new LinkageError("This Spark has no field " + name + " in " + owner.getName(), cause);
  }
}
