package dev.kiln.spark.udfs;

import dev.kiln.kernel.loading.HeldCode;
import java.io.Serializable;
import java.lang.invoke.MethodType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.List;

/**
 * A lambda with its full types, the arguments' and then the result's.
 *
 * <p>A lambda's class forgets type arguments such as those of {@code List<String>}; an anonymous
 * subclass keeps them. So the kernel compiles {@code udf(f)} as {@code udf(new Of1<>(f) {})}.
 */
public class TypedLambda {
  private final Serializable lambda;

  TypedLambda(Serializable lambda) {
    this.lambda = lambda;
  }

  /** A lambda that came another way, and whose types are known only erased. */
  public static TypedLambda erased(Serializable lambda) {
    return new TypedLambda(lambda);
  }

  Serializable lambda() {
    return lambda;
  }

  List<Type> types() {
    if (getClass().getGenericSuperclass() instanceof ParameterizedType captured) {
      return List.of(captured.getActualTypeArguments());
    }
    for (Type face : lambda.getClass().getGenericInterfaces()) {
      if (face instanceof ParameterizedType declared && Fn.class.equals(declared.getOwnerType())) {
        return List.of(declared.getActualTypeArguments());
      }
    }
    String descriptor =
        HeldCode.describe(lambda)
            .orElseThrow(
                () ->
                    new IllegalArgumentException(
                        "udf needs a lambda with typed parameters, such as (String s) -> s.length()"))
            .getInstantiatedMethodType();
    MethodType signature =
        MethodType.fromMethodDescriptorString(descriptor, lambda.getClass().getClassLoader());
    return List.copyOf(signature.appendParameterTypes(signature.returnType()).parameterList());
  }

  public abstract static class Of0<R> extends TypedLambda {
    protected Of0(Fn.Of0<R> lambda) {
      super(lambda);
    }
  }

  public abstract static class Of1<A, R> extends TypedLambda {
    protected Of1(Fn.Of1<A, R> lambda) {
      super(lambda);
    }
  }

  public abstract static class Of2<A, B, R> extends TypedLambda {
    protected Of2(Fn.Of2<A, B, R> lambda) {
      super(lambda);
    }
  }

  public abstract static class Of3<A, B, C, R> extends TypedLambda {
    protected Of3(Fn.Of3<A, B, C, R> lambda) {
      super(lambda);
    }
  }

  public abstract static class Of4<A, B, C, D, R> extends TypedLambda {
    protected Of4(Fn.Of4<A, B, C, D, R> lambda) {
      super(lambda);
    }
  }

  public abstract static class Of5<A, B, C, D, E, R> extends TypedLambda {
    protected Of5(Fn.Of5<A, B, C, D, E, R> lambda) {
      super(lambda);
    }
  }
}
