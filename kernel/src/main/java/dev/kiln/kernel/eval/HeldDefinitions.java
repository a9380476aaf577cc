package dev.kiln.kernel.eval;

import dev.kiln.kernel.bytecode.CellNames;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the cell classes and lambdas inside a value, by a bounded walk of its fields. */
final class HeldDefinitions {
  private static final int MAX_OBJECTS = 50_000;
  private static final int MAX_ELEMENTS = 1000;

  private static final ClassValue<List<Field>> REFERENCE_FIELDS =
      new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> type) {
          return Stream.<Class<?>>iterate(type, Objects::nonNull, Class::getSuperclass)
              .flatMap(level -> Arrays.stream(level.getDeclaredFields()))
              .filter(
                  field ->
                      !Modifier.isStatic(field.getModifiers()) && !field.getType().isPrimitive())
              .filter(Field::trySetAccessible)
              .toList();
        }
      };

  private HeldDefinitions() {}

  /**
   * The wrappers of the cell code that a value holds.
   *
   * @param isShared objects not to look into, since they lead to everything
   */
  static Set<String> in(@Nullable Object value, Predicate<Object> isShared) {
    Set<String> wrappers = new HashSet<>();
    Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    Deque<Object> open = new ArrayDeque<>(Stream.ofNullable(value).toList());
    while (!open.isEmpty() && seen.size() < MAX_OBJECTS) {
      Object next = open.remove();
      if (!isMachinery(next) && !isShared.test(next) && seen.add(next)) {
        CellNames.wrapperOf(next.getClass().getName()).ifPresent(wrappers::add);
        partsOf(next).filter(Objects::nonNull).forEach(open::add);
      }
    }
    return wrappers;
  }

  private static boolean isMachinery(Object value) {
    return value instanceof ClassLoader
        || value instanceof Class
        || value instanceof Thread
        || value instanceof String;
  }

  private static Stream<Object> partsOf(Object value) {
    if (value instanceof Object[] array) {
      return Arrays.stream(array).filter(Objects::nonNull).limit(MAX_ELEMENTS);
    }
    try {
      List<Object> parts = new ArrayList<>();
      for (Field field : REFERENCE_FIELDS.get(value.getClass())) {
        parts.add(field.get(value));
      }
      return parts.stream();
    } catch (IllegalAccessException | LinkageError e) {
      // A class whose fields are of absent optional types can't be looked into.
      return Stream.empty();
    }
  }
}
