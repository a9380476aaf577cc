package dev.kiln.spark.tasks;

import dev.kiln.kernel.loading.HeldCode;
import java.io.Serializable;
import java.lang.invoke.SerializedLambda;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Iterator;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A function with the values of the variables that it reads.
 *
 * @param type the interface or abstract class by which it is called
 */
public record Closure(Class<?> type, Object function, Bindings bindings) implements Serializable {
  /** An instance of a closure's type that calls its function with its values in force. */
  public interface Wrapper extends Serializable {
    Closure closure();
  }

  /**
   * How the name of the method that makes a lambda's twin begins. The numbers of the variables that
   * it takes follow.
   */
  public static String twinFactoryOf(String lambdaBody) {
    return "twin$" + lambdaBody + "$of$";
  }

  Object wrap() {
    return WrapperClasses.wrap(this, function);
  }

  /** For wrappers. */
  public boolean isWrappedBy(@Nullable Object other) {
    return other instanceof Wrapper wrapper && equals(wrapper.closure());
  }

  /** For wrappers: an iterator may do its work long after the function has returned it. */
  public @Nullable Iterator<?> extendTo(@Nullable Iterator<?> result) {
    return result == null
        ? null
        : (Iterator<?>) new Closure(Iterator.class, result, bindings).wrap();
  }

  @Override
  public String toString() {
    return function.toString();
  }

  /** A wrapper is serialized as its closure, since its class exists in one JVM only. */
  private Object readResolve() {
    Optional<Object> twin = HeldCode.describe(function).flatMap(this::twinOf);
    // A twin that is the only reader needs nothing put in force.
    return twin.filter(unused -> bindings.hasOneReader() && bindings.task() != null)
        .orElseGet(() -> WrapperClasses.wrap(this, twin.orElse(function)));
  }

  /**
   * The same lambda with the values captured, if it reads any itself and all of them could be sent.
   */
  private Optional<Object> twinOf(SerializedLambda lambda) {
    String prefix = twinFactoryOf(lambda.getImplMethodName());
    try {
      Class<?> host =
          Class.forName(
              lambda.getCapturingClass().replace('/', '.'),
              false,
              function.getClass().getClassLoader());
      for (Method factory :
          CellObjects.isFromCell(host) ? host.getDeclaredMethods() : new Method[0]) {
        if (factory.getName().startsWith(prefix)) {
          Stream<Object> values =
              Arrays.stream(factory.getName().substring(prefix.length()).split("\\$"))
                  .map(id -> bindings.valueOf(Integer.parseInt(id)));
          Object[] captured =
              Stream.concat(
                      values,
                      IntStream.range(0, lambda.getCapturedArgCount())
                          .mapToObj(lambda::getCapturedArg))
                  .toArray();
          factory.setAccessible(true);
          return Arrays.stream(captured).anyMatch(value -> value == Scope.OWN)
              ? Optional.empty()
              : Optional.of(factory.invoke(null, captured));
        }
      }
      return Optional.empty();
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("A lambda's twin can't be made", e);
    }
  }
}
