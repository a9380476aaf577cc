package dev.kiln.kernel.definitions;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.kiln.kernel.naming.CellNames;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.WildcardType;
import java.util.Arrays;
import java.util.function.Function;
import java.util.stream.Stream;

/** Writes a reflected type as its author would: {@code Map<String, Point>}. */
public final class TypeNames {
  private TypeNames() {}

  static String simple(Type type) {
    return write(
        type,
        raw ->
            raw.getSimpleName().startsWith(CellClassSource.ANONYMOUS)
                ? "(anonymous)"
                : raw.getSimpleName());
  }

  /** With packages, as source. */
  public static String qualified(Type type) {
    return CellNames.plain(
        write(type, raw -> requireNonNullElse(raw.getCanonicalName(), raw.getName())));
  }

  private static String write(Type type, Function<Class<?>, String> names) {
    if (type instanceof Class<?> raw) {
      return names.apply(raw);
    }
    if (type instanceof ParameterizedType generic) {
      Type[] arguments = generic.getActualTypeArguments();
      return write(generic.getRawType(), names)
          + (arguments.length == 0
              ? ""
              : Arrays.stream(arguments)
                  .map(each -> write(each, names))
                  .collect(joining(", ", "<", ">")));
    }
    if (type instanceof GenericArrayType array) {
      return write(array.getGenericComponentType(), names) + "[]";
    }
    if (type instanceof WildcardType wildcard) {
      if (wildcard.getLowerBounds().length > 0) {
        return "? super " + write(wildcard.getLowerBounds()[0], names);
      }
      Type bound = wildcard.getUpperBounds()[0];
      return bound.equals(Object.class) ? "?" : "? extends " + write(bound, names);
    }
    return type.getTypeName();
  }

  /** The internal names of the classes in it. */
  public static Stream<String> classesIn(Type type) {
    return Arrays.stream(type.getTypeName().split("[<>,\\[\\] ]+"))
        .map(name -> name.replace('.', '/'));
  }
}
