package dev.kiln.workspace.process.internal;

import java.lang.reflect.Field;
import java.util.Map;

/** Changes what {@code System.getenv} shows. Java has no public way to. */
public final class Environment {
  private Environment() {}

  @SuppressWarnings("unchecked")
  public static void set(String name, String value) {
    try {
      Field behind = System.getenv().getClass().getDeclaredField("m");
      behind.setAccessible(true);
      ((Map<String, String>) behind.get(System.getenv())).put(name, value);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("This JDK has no field m in the map of System.getenv", e);
    }
  }
}
