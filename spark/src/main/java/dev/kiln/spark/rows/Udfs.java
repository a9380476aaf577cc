package dev.kiln.spark.rows;

import dev.kiln.spark.internal.ScalaUdfs;
import dev.kiln.spark.internal.TypeEncoders;
import java.io.Serializable;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.spark.sql.Encoder;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.expressions.Aggregator;
import org.apache.spark.sql.expressions.UserDefinedFunction;
import org.apache.spark.sql.functions;
import org.jspecify.annotations.Nullable;
import scala.Function0;
import scala.Function1;
import scala.Function2;
import scala.Function3;
import scala.Function4;
import scala.Function5;

/** Turns typed lambdas into Spark's functions and aggregates. */
public final class Udfs {
  private Udfs() {}

  public static UserDefinedFunction scalar(TypedLambda typed) {
    List<Type> types = typed.types();
    if (types.subList(0, types.size() - 1).contains(Object.class)) {
      throw new IllegalArgumentException(
          "Give the lambda's parameters their types, as in udf((String s) -> s.length()).");
    }
    List<Encoder<?>> encoders = types.stream().<Encoder<?>>map(TypeEncoders::of).toList();
    int arity = encoders.size() - 1;
    return ScalaUdfs.of(asScala(typed.lambda()), encoders.subList(0, arity), encoders.get(arity));
  }

  /** An aggregate from a function of a group's values. */
  @SuppressWarnings("unchecked")
  public static UserDefinedFunction aggregate(TypedLambda typed) {
    List<Type> types = typed.types();
    if (types.size() != 2
        || !(types.get(0) instanceof ParameterizedType list)
        || !list.getRawType().equals(List.class)) {
      throw new IllegalArgumentException(
          "udaf needs a typed lambda of one List, written inside the call: udaf((List<Double> values) -> ...)");
    }
    var function = (Fn.Of1<List<Object>, Object>) typed.lambda();
    return functions.udaf(
        new Udaf(function, TypeEncoders.of(types.get(1))),
        TypeEncoders.<Object>of(list.getActualTypeArguments()[0]));
  }

  @SuppressWarnings("unchecked")
  private static Object asScala(Serializable lambda) {
    if (lambda instanceof Fn.Of0<?> f) {
      return (Function0<Object> & Serializable) () -> call(f::call);
    }
    if (lambda instanceof Fn.Of1<?, ?>) {
      var f = (Fn.Of1<Object, ?>) lambda;
      return (Function1<Object, Object> & Serializable) a -> call(() -> f.call(a));
    }
    if (lambda instanceof Fn.Of2<?, ?, ?>) {
      var f = (Fn.Of2<Object, Object, ?>) lambda;
      return (Function2<Object, Object, Object> & Serializable) (a, b) -> call(() -> f.call(a, b));
    }
    if (lambda instanceof Fn.Of3<?, ?, ?, ?>) {
      var f = (Fn.Of3<Object, Object, Object, ?>) lambda;
      return (Function3<Object, Object, Object, Object> & Serializable)
          (a, b, c) -> call(() -> f.call(a, b, c));
    }
    if (lambda instanceof Fn.Of4<?, ?, ?, ?, ?>) {
      var f = (Fn.Of4<Object, Object, Object, Object, ?>) lambda;
      return (Function4<Object, Object, Object, Object, Object> & Serializable)
          (a, b, c, d) -> call(() -> f.call(a, b, c, d));
    }
    var f = (Fn.Of5<Object, Object, Object, Object, Object, ?>) lambda;
    return (Function5<Object, Object, Object, Object, Object, Object> & Serializable)
        (a, b, c, d, e) -> call(() -> f.call(a, b, c, d, e));
  }

  /** Scala's functions declare no exceptions, and let any through. */
  private static Object call(Callable<?> body) {
    try {
      return body.call();
    } catch (Exception e) {
      throw org.apache.commons.lang3.exception.ExceptionUtils.asRuntimeException(e);
    }
  }

  /**
   * Gathers a group's values, less nulls as SQL's aggregates do, and applies the function. Spark
   * names the column after this class.
   */
  private static final class Udaf extends Aggregator<Object, List<Object>, Object> {
    private static final long serialVersionUID = 1L;

    private final Fn.Of1<List<Object>, Object> function;
    private final Encoder<Object> result;

    Udaf(Fn.Of1<List<Object>, Object> function, Encoder<Object> result) {
      this.function = function;
      this.result = result;
    }

    @Override
    public List<Object> zero() {
      return new ArrayList<>();
    }

    @Override
    public List<Object> reduce(List<Object> values, @Nullable Object value) {
      if (value != null) {
        values.add(value);
      }
      return values;
    }

    @Override
    public List<Object> merge(List<Object> values, List<Object> more) {
      values.addAll(more);
      return values;
    }

    @Override
    public @Nullable Object finish(List<Object> values) {
      // A copy, since a window function goes on using the buffer.
      return values.isEmpty() ? null : call(() -> function.call(new ArrayList<>(values)));
    }

    @Override
    @SuppressWarnings("unchecked")
    public Encoder<List<Object>> bufferEncoder() {
      return Encoders.javaSerialization((Class<List<Object>>) (Class<?>) ArrayList.class);
    }

    @Override
    public Encoder<Object> outputEncoder() {
      return result;
    }
  }
}
