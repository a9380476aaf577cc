package dev.kiln.spark.udfs;

import dev.kiln.spark.encoders.internal.StoredObjects;
import dev.kiln.spark.encoders.internal.TypeEncoders;
import dev.kiln.spark.udfs.internal.ScalaUdfs;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.Encoder;
import org.apache.spark.sql.expressions.Aggregator;
import org.apache.spark.sql.expressions.UserDefinedFunction;
import org.apache.spark.sql.functions;
import org.jspecify.annotations.Nullable;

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
    return ScalaUdfs.of(
        typed.lambda(),
        encoders.subList(0, arity).stream().<Encoder<?>>map(TypeEncoders::takingNull).toList(),
        encoders.get(arity));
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

  /**
   * Gathers a group's values, less nulls as SQL's aggregates do, and applies the function. Spark
   * names the column after this class.
   */
  private static final class Udaf extends Aggregator<Object, List<Object>, Object> {
    private static final long serialVersionUID = 1L;

    private final Fn.Of1<List<Object>, Object> function;
    private final Encoder<Object> result;

    @SuppressWarnings("unchecked")
    private final Encoder<List<Object>> buffer =
        StoredObjects.javaSerialization((Class<List<Object>>) (Class<?>) ArrayList.class);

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
      return values.isEmpty() ? null : function.apply(new ArrayList<>(values));
    }

    @Override
    public Encoder<List<Object>> bufferEncoder() {
      return buffer;
    }

    @Override
    public Encoder<Object> outputEncoder() {
      return result;
    }
  }
}
