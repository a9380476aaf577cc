package dev.kiln.kernel.runtime;

import dev.kiln.kernel.loading.CellClassLoader;
import java.lang.reflect.Field;
import java.util.Collections;
import java.util.Set;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Lets a class that was compiled again, because something that it uses has changed, take over its
 * earlier static fields.
 */
public final class StaticState {
  private static final Set<Class<?>> INITIALIZED =
      Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

  private StaticState() {}

  /** A cell class calls this at the end of its initializer. Java has no way to ask. */
  public static void initialized(Class<?> type) {
    INITIALIZED.add(type);
  }

  public static boolean isInitialized(Class<?> type) {
    return INITIALIZED.contains(type);
  }

  /**
   * The earlier class's value of a field. On an executor it is {@code fresh}, as the driver sends
   * what differs.
   */
  public static @Nullable Object carry(@Nullable Object fresh, Class<?> earlier, String name)
      throws ReflectiveOperationException {
    if (!(earlier.getClassLoader() instanceof CellClassLoader)) {
      return fresh;
    }
    Field field = earlier.getDeclaredField(name);
    field.setAccessible(true);
    return field.get(null);
  }
}
