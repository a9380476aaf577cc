package dev.kiln.spark.tasks;

import dev.kiln.kernel.loading.CellClassLoader;
import dev.kiln.kernel.runtime.Fingerprint;
import dev.kiln.spark.tasks.internal.Executors;
import java.lang.reflect.Field;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.spark.util.AccumulatorV2;
import org.jspecify.annotations.Nullable;

/** The instances of cell classes, on the driver and on executors. */
final class CellObjects {
  private static final ClassValue<List<Field>> FIELDS =
      new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> type) {
          return Fingerprint.stateOf(type, CellObjects::isFromCell);
        }
      };

  private static final ClassValue<List<Field>> WATCHED_FIELDS =
      new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> type) {
          return AccumulatorV2.class.isAssignableFrom(type)
              ? List.of()
              : FIELDS.get(type).stream()
                  .filter(field -> !field.isAnnotationPresent(Lazy.class))
                  .toList();
        }
      };

  private CellObjects() {}

  static boolean isFromCell(Class<?> type) {
    return type.getClassLoader() instanceof CellClassLoader
        || Executors.loadsCellClasses(type.getClassLoader());
  }

  /** The instance fields that cells have declared, less the transient ones. */
  static List<Field> fieldsOf(Object value) {
    return FIELDS.get(value.getClass());
  }

  /**
   * It leaves out what tasks may change: accumulators, and the fields that are filled on demand.
   */
  static int fingerprintOf(@Nullable Object value) {
    return Fingerprint.of(value, WATCHED_FIELDS::get);
  }

  static boolean holdsAccumulator(@Nullable Object value) {
    Set<Class<?>> inside = new HashSet<>();
    var unused =
        Fingerprint.of(
            value,
            type -> {
              inside.add(type);
              return WATCHED_FIELDS.get(type);
            });
    return inside.stream().anyMatch(AccumulatorV2.class::isAssignableFrom);
  }

  /** Whether those fields are all of an object's state, and can be set. */
  static boolean canBeUpdated(@Nullable Object value) {
    if (value == null || !isFromCell(value.getClass()) || value.getClass().isHidden()) {
      return false;
    }
    Class<?> base = value.getClass();
    while (isFromCell(base)) {
      base = base.getSuperclass();
    }
    return base.equals(Object.class) || base.equals(Enum.class);
  }
}
