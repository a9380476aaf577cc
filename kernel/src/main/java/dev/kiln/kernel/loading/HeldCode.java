package dev.kiln.kernel.loading;

import java.io.Serializable;
import java.lang.invoke.MethodHandleInfo;
import java.lang.invoke.SerializedLambda;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the instances of cell classes and the lambdas inside values, by a bounded walk of their
 * fields. Not thread-safe.
 */
public final class HeldCode {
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

  private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
  private final Predicate<Object> isOpaque;
  private final Set<Class<?>> classes = new HashSet<>();

  /** {@code isOpaque} tells the objects not to look into, such as those that lead to everything. */
  public HeldCode(Predicate<Object> isOpaque) {
    this.isOpaque = isOpaque;
  }

  /**
   * The code that a value holds, by its notebook. Objects that earlier calls have met are passed
   * over.
   */
  public Map<CellClassLoader, Set<CodeGraph.Part>> in(@Nullable Object value) {
    Map<CellClassLoader, Set<CodeGraph.Part>> found = new HashMap<>();
    Deque<Object> open = new ArrayDeque<>(Stream.ofNullable(value).toList());
    for (int left = MAX_OBJECTS; left > 0 && !open.isEmpty(); left--) {
      Object next = open.remove();
      if (!isMachinery(next) && !isOpaque.test(next) && seen.add(next)) {
        classes.add(next.getClass());
        if (next.getClass().getClassLoader() instanceof CellClassLoader loader) {
          found
              .computeIfAbsent(loader, unused -> new HashSet<>())
              .addAll(codeOf(next, loader.graph()));
        }
        fieldsOf(next).filter(Objects::nonNull).forEach(open::add);
      }
    }
    return found;
  }

  /**
   * The internal names of the classes of all objects met so far. A lambda counts for the class that
   * made it.
   */
  public Stream<String> classesMet() {
    return classes.stream()
        .map(type -> type.getName().replaceFirst("\\$\\$Lambda.*", "").replace('.', '/'));
  }

  private static List<CodeGraph.Part> codeOf(Object value, CodeGraph graph) {
    Class<?> type = value.getClass();
    String name = type.getName().replace('.', '/');
    if (!type.isHidden()) {
      return List.of(CodeGraph.Part.instancesOf(name));
    }
    // Only a serializable lambda tells which of its class's it is.
    return describe(value)
        .map(
            lambda ->
                List.of(
                    new CodeGraph.Part(
                        lambda.getImplClass(),
                        lambda.getImplMethodKind() == MethodHandleInfo.REF_invokeStatic
                            ? lambda.getImplMethodName()
                            : "")))
        .orElseGet(() -> graph.lambdasOf(name.replaceFirst("\\$\\$Lambda.*", "")));
  }

  /** Empty for anything but a serializable lambda. */
  public static Optional<SerializedLambda> describe(Object value) {
    if (!value.getClass().isHidden() || !(value instanceof Serializable)) {
      return Optional.empty();
    }
    try {
      Method writeReplace = value.getClass().getDeclaredMethod("writeReplace");
      return writeReplace.trySetAccessible()
          ? Optional.of((SerializedLambda) writeReplace.invoke(value))
          : Optional.empty();
    } catch (ReflectiveOperationException e) {
      return Optional.empty();
    }
  }

  private static boolean isMachinery(Object value) {
    return value instanceof ClassLoader
        || value instanceof Class
        || value instanceof Thread
        || value instanceof String
        || value instanceof Number;
  }

  private static Stream<Object> fieldsOf(Object value) {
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
