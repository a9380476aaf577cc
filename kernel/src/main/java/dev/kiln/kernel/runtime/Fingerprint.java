package dev.kiln.kernel.runtime;

import java.lang.constant.Constable;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.ConcurrentModificationException;
import java.util.Date;
import java.util.DoubleSummaryStatistics;
import java.util.IntSummaryStatistics;
import java.util.Iterator;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A summary that differs after the usual ways of gathering results in an object: adding to a
 * collection, or setting an array element, an atomic, a string builder or a cell object's field. It
 * is bounded, and holds within one JVM.
 */
public final class Fingerprint {
  private static final int MAX_DEPTH = 4;
  private static final int MAX_OBJECTS = 100_000;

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

  private int budget = MAX_OBJECTS;

  private final Function<Class<?>, List<Field>> fieldsOf;

  private Fingerprint(Function<Class<?>, List<Field>> fieldsOf) {
    this.fieldsOf = fieldsOf;
  }

  /**
   * The instance fields, less the transient ones, of a class and its superclasses, as far as those
   * are from cells.
   */
  public static List<Field> stateOf(Class<?> type, Predicate<Class<?>> isFromCell) {
    return Stream.<Class<?>>iterate(type, isFromCell, Class::getSuperclass)
        .flatMap(level -> Arrays.stream(level.getDeclaredFields()))
        .filter(field -> (field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0)
        .toList();
  }

  /** {@code fieldsOf} gives the fields to look into, which for a library's class are none. */
  public static int of(@Nullable Object value, Function<Class<?>, List<Field>> fieldsOf) {
    try {
      return new Fingerprint(fieldsOf).hash(value, MAX_DEPTH);
    } catch (ConcurrentModificationException e) {
      return System.identityHashCode(e);
    }
  }

  private int hash(@Nullable Object value, int depth) {
    budget--;
    if (value == null
        || (value instanceof Constable && !(value instanceof Enum))
        || value instanceof BitSet
        || value instanceof Date) {
      return Objects.hashCode(value);
    }
    if (depth == 0) {
      return 0;
    }
    if (value instanceof Object[] array) {
      return ordered(Arrays.asList(array), depth);
    }
    if (value.getClass().isArray()) {
      return Arrays.deepHashCode(new Object[] {value});
    }
    List<Field> fields = fieldsOf.apply(value.getClass());
    if (!fields.isEmpty()) {
      return ordered(
              fields.stream().map(field -> StaticState.valueOf(field, value)).toList(), depth)
          + ofJdkObject(value, depth);
    }
    return value.getClass().getClassLoader() == null
        ? ofJdkObject(value, depth)
        : System.identityHashCode(value);
  }

  private int ofJdkObject(Object value, int depth) {
    if (value instanceof Map<?, ?> map) {
      // A sum, since reading can reorder a map.
      int sum = map.size();
      for (Iterator<? extends Map.Entry<?, ?>> entries = map.entrySet().iterator();
          budget > 0 && entries.hasNext(); ) {
        Map.Entry<?, ?> entry = entries.next();
        sum += (2 * hash(entry.getKey(), depth - 1) + 1) * (hash(entry.getValue(), depth - 1) + 31);
      }
      return sum;
    }
    if (value instanceof Collection<?> items) {
      return ordered(items, depth);
    }
    if (value instanceof AtomicReference<?> reference) {
      return hash(reference.get(), depth - 1);
    }
    return TOLD_BY_TEXT.stream().anyMatch(type -> type.isInstance(value))
        ? value.toString().hashCode()
        : System.identityHashCode(value);
  }

  private int ordered(Collection<?> parts, int depth) {
    int sum = parts.size();
    for (Iterator<?> each = parts.iterator(); budget > 0 && each.hasNext(); ) {
      sum = 31 * sum + hash(each.next(), depth - 1);
    }
    return sum;
  }
}
