package dev.kiln.spark.tasks;

import java.lang.constant.Constable;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.Date;
import java.util.DoubleSummaryStatistics;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A summary that differs after the usual ways of gathering results in a variable: adding to a
 * collection, or setting an array element, an atomic, a string builder or a cell object's field.
 */
final class Fingerprint {
  private static final int MAX_DEPTH = 4;

  /** Mutable JDK classes whose text shows their state. */
  private static final List<Class<?>> TOLD_BY_TEXT =
      List.of(
          Number.class,
          CharSequence.class,
          AtomicBoolean.class,
          AtomicIntegerArray.class,
          AtomicLongArray.class,
          StringJoiner.class,
          IntSummaryStatistics.class,
          LongSummaryStatistics.class,
          DoubleSummaryStatistics.class);

  private static final ClassValue<List<Field>> FIELDS =
      new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> type) {
          return Stream.<Class<?>>iterate(type, Fingerprint::isFromCell, Class::getSuperclass)
              .flatMap(level -> Arrays.stream(level.getDeclaredFields()))
              .filter(field -> (field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0)
              .filter(Field::trySetAccessible)
              .toList();
        }
      };

  private Fingerprint() {}

  static int of(@Nullable Object value) {
    return hash(value, MAX_DEPTH);
  }

  private static int hash(@Nullable Object value, int depth) {
    if (value == null
        || value instanceof Constable
        || value instanceof BitSet
        || value instanceof Date) {
      return Objects.hashCode(value);
    }
    if (depth == 0) {
      return 0;
    }
    ToIntFunction<Object> inner = part -> hash(part, depth - 1);
    if (value instanceof Map<?, ?> map) {
      // A sum, since reading can reorder a map.
      return map.entrySet().stream()
          .mapToInt(
              entry ->
                  (2 * inner.applyAsInt(entry.getKey()) + 1)
                      * (inner.applyAsInt(entry.getValue()) + 31))
          .sum();
    }
    if (value instanceof Collection<?> items) {
      return ordered(items.stream(), inner);
    }
    if (value instanceof Object[] array) {
      return ordered(Arrays.stream(array), inner);
    }
    if (value.getClass().isArray()) {
      return Arrays.deepHashCode(new Object[] {value});
    }
    if (value instanceof AtomicReference<?> reference) {
      return inner.applyAsInt(reference.get());
    }
    if (isFromCell(value.getClass())) {
      return ordered(fieldsOf(value), inner);
    }
    return TOLD_BY_TEXT.stream().anyMatch(type -> type.isInstance(value))
        ? value.toString().hashCode()
        : 0;
  }

  private static boolean isFromCell(Class<?> type) {
    return type.getName().startsWith("REPL.");
  }

  private static int ordered(Stream<?> parts, ToIntFunction<Object> hash) {
    return parts.mapToInt(hash).reduce(1, (sofar, next) -> 31 * sofar + next);
  }

  private static Stream<?> fieldsOf(Object value) {
    List<@Nullable Object> parts = new ArrayList<>();
    for (Field field : FIELDS.get(value.getClass())) {
      try {
        parts.add(field.get(value));
      } catch (IllegalAccessException e) {
        throw new LinkageError("An accessible field was not", e);
      }
    }
    return parts.stream();
  }
}
