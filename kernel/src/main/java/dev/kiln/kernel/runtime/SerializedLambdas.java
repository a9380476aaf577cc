package dev.kiln.kernel.runtime;

import java.lang.invoke.SerializedLambda;
import java.util.Arrays;
import java.util.stream.Stream;

/** What a cell class asks as it brings one of its serialized lambdas back. */
public final class SerializedLambdas {
  private SerializedLambdas() {}

  /** What tells a lambda from the others that call into one class. */
  public static String keyOf(
      String face, String method, String descriptor, String instantiatedType, int captured) {
    return String.join(" ", face, method, descriptor, instantiatedType, String.valueOf(captured));
  }

  /**
   * A serialized lambda names the class that declares its method, which may be a supertype of
   * {@code owner}.
   */
  public static boolean matches(SerializedLambda lambda, Class<?> owner, String key) {
    return key.equals(
            keyOf(
                lambda.getFunctionalInterfaceClass(),
                lambda.getImplMethodName(),
                lambda.getImplMethodSignature(),
                lambda.getInstantiatedMethodType(),
                lambda.getCapturedArgCount()))
        && isOrExtends(owner, lambda.getImplClass().replace('/', '.'));
  }

  private static boolean isOrExtends(Class<?> type, String name) {
    return type.getName().equals(name)
        || name.equals(Object.class.getName())
        || Stream.concat(
                Stream.ofNullable(type.getSuperclass()), Arrays.stream(type.getInterfaces()))
            .anyMatch(parent -> isOrExtends(parent, name));
  }
}
