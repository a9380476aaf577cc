package dev.kiln.spark.tasks;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A cheap summary that differs after the usual ways of gathering results in a variable: adding to a
 * collection, or setting an array element, an atomic, a string builder or a cell object's field.
 */
final class Fingerprint {
  private static final int MAX_DEPTH = 3;

  private Fingerprint() {}

  /**
   * Summarizes a value.
   *
   * @param thorough whether to look at a collection's elements, or at its size only
   */
  static Object of(@Nullable Object value, boolean thorough) {
    return hash(value, thorough, MAX_DEPTH);
  }

  private static int hash(@Nullable Object value, boolean thorough, int depth) {
    if (value == null || depth == 0) {
      return System.identityHashCode(value);
    }
    ToIntFunction<Object> inner = part -> hash(part, thorough, depth - 1);
    if (value instanceof Map<?, ?> map) {
      // A sum, since reading can reorder a map.
      return thorough
          ? map.entrySet().stream()
                  .mapToInt(
                      entry ->
                          31 * inner.applyAsInt(entry.getKey())
                              ^ inner.applyAsInt(entry.getValue()))
                  .sum()
              + map.size()
          : map.size();
    }
    if (value instanceof Collection<?> items) {
      return thorough ? ordered(items.stream(), inner) : items.size();
    }
    if (value instanceof Object[] array) {
      return ordered(Arrays.stream(array), thorough ? inner : System::identityHashCode);
    }
    if (value.getClass().isArray()) {
      return Arrays.deepHashCode(new Object[] {value});
    }
    if (value instanceof String || value instanceof Character || value instanceof Boolean) {
      return value.hashCode();
    }
    if (value instanceof Number
        || value instanceof CharSequence
        || value instanceof AtomicBoolean) {
      return value.toString().hashCode();
    }
    if (value instanceof AtomicReference<?> reference) {
      return inner.applyAsInt(reference.get());
    }
    return value.getClass().getName().startsWith("REPL.") ? ordered(fieldsOf(value), inner) : 0;
  }

  private static int ordered(Stream<?> parts, ToIntFunction<Object> hash) {
    return parts.mapToInt(hash).reduce(1, (sofar, next) -> 31 * sofar + next);
  }

  private static Stream<?> fieldsOf(Object value) {
    List<@Nullable Object> parts = new ArrayList<>();
    for (Field field : value.getClass().getDeclaredFields()) {
      if ((field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0
          && field.trySetAccessible()) {
        try {
          parts.add(field.get(value));
        } catch (IllegalAccessException e) {
          throw new LinkageError("An accessible field was not", e);
        }
      }
    }
    return parts.stream();
  }
}
