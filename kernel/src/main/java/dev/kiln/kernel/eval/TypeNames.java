package dev.kiln.kernel.eval;

import static java.util.stream.Collectors.joining;

import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.WildcardType;
import java.util.Arrays;
import java.util.function.Function;

/** Writes a reflected type as source. */
final class TypeNames {
  private TypeNames() {}

  /** As its author would: {@code Map<String, Point>}. */
  static String simple(Type type) {
    return write(
        type,
        raw -> raw.getSimpleName().startsWith("$JShell") ? "(anonymous)" : raw.getSimpleName());
  }

  /** With each class named so that no later definition or import can change what is meant. */
  static String exact(Type type) {
    return write(type, Class::getCanonicalName);
  }

  private static String write(Type type, Function<Class<?>, String> name) {
    if (type instanceof Class<?> raw) {
      return name.apply(raw);
    }
    if (type instanceof ParameterizedType generic && generic.getActualTypeArguments().length > 0) {
      return write(generic.getRawType(), name)
          + Arrays.stream(generic.getActualTypeArguments())
              .map(argument -> write(argument, name))
              .collect(joining(", ", "<", ">"));
    }
    if (type instanceof ParameterizedType member) {
      return write(member.getRawType(), name);
    }
    if (type instanceof GenericArrayType array) {
      return write(array.getGenericComponentType(), name) + "[]";
    }
    if (type instanceof WildcardType wildcard) {
      if (wildcard.getLowerBounds().length > 0) {
        return "? super " + write(wildcard.getLowerBounds()[0], name);
      }
      Type bound = wildcard.getUpperBounds()[0];
      return bound.equals(Object.class) ? "?" : "? extends " + write(bound, name);
    }
    return type.getTypeName();
  }
}
