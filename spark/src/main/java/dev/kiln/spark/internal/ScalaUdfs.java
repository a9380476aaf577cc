package dev.kiln.spark.internal;

import java.util.List;
import org.apache.spark.sql.Encoder;
import org.apache.spark.sql.expressions.SparkUserDefinedFunction;
import org.apache.spark.sql.expressions.UserDefinedFunction;
import org.apache.spark.sql.types.DataType;
import scala.Option;

/**
 * Makes the kind of UDF that Scala gets: one that knows its arguments' types, and casts to them.
 */
public final class ScalaUdfs {
  private ScalaUdfs() {}

  /**
   * Wraps a function.
   *
   * @param function a serializable {@code scala.FunctionN}
   */
  public static UserDefinedFunction of(
      Object function, List<Encoder<?>> arguments, Encoder<?> result) {
    DataType type = ((org.apache.spark.sql.catalyst.encoders.AgnosticEncoder<?>) result).dataType();
    List<Option<Encoder<?>>> inputs =
        arguments.stream().<Option<Encoder<?>>>map(Option::apply).toList();
    return new SparkUserDefinedFunction(
        function, type, Scala.seq(inputs), Option.apply(result), Option.empty(), true, true);
  }
}
