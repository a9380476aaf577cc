package dev.kiln.spark.shuffle;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.TypeDescriptor;
import java.lang.runtime.ObjectMethods;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Hash codes that are the same in every JVM. An enum's is not, so equal keys that hold one would go
 * to different partitions from different executors. Other values keep their usual hash codes.
 */
public final class StableHash {
  private StableHash() {}

  public static int of(@Nullable Object value) {
    if (value == null || value instanceof String || value instanceof Number) {
      return Objects.hashCode(value);
    }
    if (value instanceof Enum<?> constant) {
      return constant.name().hashCode();
    }
    if (!holdsEnum(value)) {
      return value.hashCode();
    }
    IntStream parts = partsOf(value).mapToInt(StableHash::of);
    return value instanceof Set || value instanceof Map
        ? parts.sum()
        : parts.reduce(1, (sofar, next) -> 31 * sofar + next);
  }

  /** In place of {@code Objects.hash}. */
  public static int ofAll(@Nullable Object @Nullable [] values) {
    return values == null
        ? 0
        : Arrays.stream(values)
            .mapToInt(StableHash::of)
            .reduce(1, (sofar, next) -> 31 * sofar + next);
  }

  public static boolean holdsEnum(@Nullable Object value) {
    return value instanceof Enum
        || (value != null && partsOf(value).anyMatch(StableHash::holdsEnum));
  }

  /** In place of the bootstrap method behind a record's implicit {@code hashCode}. */
  public static Object bootstrap(
      MethodHandles.Lookup lookup,
      String name,
      TypeDescriptor type,
      Class<?> record,
      String names,
      MethodHandle... getters)
      throws Throwable {
    MethodHandle stable =
        MethodHandles.lookup()
            .findStatic(StableHash.class, "of", MethodType.methodType(int.class, Object.class));
    MethodHandle[] hashed = getters.clone();
    for (int i = 0; i < hashed.length; i++) {
      Class<?> component = hashed[i].type().returnType();
      if (!component.isPrimitive() && !component.equals(String.class)) {
        hashed[i] =
            MethodHandles.filterReturnValue(
                hashed[i], stable.asType(MethodType.methodType(int.class, component)));
      }
    }
    return ObjectMethods.bootstrap(lookup, name, type, record, names, hashed);
  }

  private static Stream<?> partsOf(Object value) {
    if (value instanceof List<?> || value instanceof Set<?>) {
      return ((Collection<?>) value).stream();
    }
    if (value instanceof Map<?, ?> map) {
      return map.entrySet().stream();
    }
    if (value instanceof Map.Entry<?, ?> entry) {
      return Stream.of(entry.getKey(), entry.getValue());
    }
    if (value instanceof Optional<?> optional) {
      return optional.stream();
    }
    return value instanceof scala.Product tuple
            && value.getClass().getName().startsWith("scala.Tuple")
        ? IntStream.range(0, tuple.productArity()).mapToObj(tuple::productElement)
        : Stream.empty();
  }
}
