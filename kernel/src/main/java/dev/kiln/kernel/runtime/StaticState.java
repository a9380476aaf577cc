package dev.kiln.kernel.runtime;

import static java.util.Objects.requireNonNull;

import dev.kiln.kernel.loading.CellClassLoader;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Lets a class that was compiled again, because something that it uses has changed, take over the
 * static fields that have been changed.
 */
public final class StaticState {
  /** For each initialized class, the fingerprints that its initializer left, by field. */
  private static final Map<Class<?>, Map<String, Integer>> INITIAL =
      Collections.synchronizedMap(new WeakHashMap<>());

  private StaticState() {}

  /** A cell class calls this at the end of its own initializer. */
  public static void initialized(Class<?> type) {
    if (type.getClassLoader() instanceof CellClassLoader) {
      INITIAL.put(type, fingerprintsOf(type));
    }
  }

  public static boolean isInitialized(Class<?> type) {
    return INITIAL.containsKey(type);
  }

  /** The fields that are no longer as the class's initializer left them. */
  public static Set<String> changedFields(Class<?> type) {
    Map<String, Integer> now = new HashMap<>(fingerprintsOf(type));
    now.entrySet().removeAll(requireNonNull(INITIAL.get(type)).entrySet());
    return now.keySet();
  }

  /**
   * The earlier class's value of a field. On an executor it is {@code fresh}, as the driver sends
   * what differs.
   */
  public static @Nullable Object carry(@Nullable Object fresh, Class<?> earlier, String name)
      throws NoSuchFieldException {
    return earlier.getClassLoader() instanceof CellClassLoader
        ? valueOf(earlier.getDeclaredField(name), null)
        : fresh;
  }

  /** Reads a field of a cell class. */
  public static @Nullable Object valueOf(Field field, @Nullable Object holder) {
    try {
      field.setAccessible(true);
      return field.get(holder);
    } catch (IllegalAccessException e) {
      throw new LinkageError("An accessible field was not", e);
    }
  }

  private static Map<String, Integer> fingerprintsOf(Class<?> type) {
    Function<Class<?>, List<Field>> fieldsOf =
        each ->
            Fingerprint.stateOf(each, level -> level.getClassLoader() instanceof CellClassLoader);
    return Arrays.stream(type.getDeclaredFields())
        .filter(field -> Modifier.isStatic(field.getModifiers()))
        .collect(
            Collectors.toMap(
                Field::getName, field -> Fingerprint.of(valueOf(field, null), fieldsOf)));
  }
}
