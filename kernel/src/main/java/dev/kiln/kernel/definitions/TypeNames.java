package dev.kiln.kernel.definitions;

import static java.util.stream.Collectors.joining;

import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.WildcardType;
import java.util.Arrays;
import java.util.stream.Stream;

/** Writes a reflected type as its author would: {@code Map<String, Point>}. */
public final class TypeNames {
  private TypeNames() {}

  static String simple(Type type) {
    if (type instanceof Class<?> raw) {
      return raw.getSimpleName().startsWith(CellClassSource.ANONYMOUS)
          ? "(anonymous)"
          : raw.getSimpleName();
    }
    if (type instanceof ParameterizedType generic) {
      Type[] arguments = generic.getActualTypeArguments();
      return simple(generic.getRawType())
          + (arguments.length == 0
              ? ""
              : Arrays.stream(arguments).map(TypeNames::simple).collect(joining(", ", "<", ">")));
    }
    if (type instanceof GenericArrayType array) {
      return simple(array.getGenericComponentType()) + "[]";
    }
    if (type instanceof WildcardType wildcard) {
      if (wildcard.getLowerBounds().length > 0) {
        return "? super " + simple(wildcard.getLowerBounds()[0]);
      }
      Type bound = wildcard.getUpperBounds()[0];
      return bound.equals(Object.class) ? "?" : "? extends " + simple(bound);
    }
    return type.getTypeName();
  }

  /** The internal names of the classes in it. */
  public static Stream<String> classesIn(Type type) {
    return Arrays.stream(type.getTypeName().split("[<>,\\[\\] ]+"))
        .map(name -> name.replace('.', '/'));
  }
}
