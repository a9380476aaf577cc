package dev.kiln.spark.tasks;

import dev.kiln.kernel.loading.CellClassLoader;
import dev.kiln.spark.tasks.internal.Executors;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The instances of cell classes, on the driver and on executors. */
final class CellObjects {
  private static final ClassValue<List<Field>> FIELDS =
      new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> type) {
          return Stream.<Class<?>>iterate(type, CellObjects::isFromCell, Class::getSuperclass)
              .flatMap(level -> Arrays.stream(level.getDeclaredFields()))
              .filter(field -> (field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0)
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
