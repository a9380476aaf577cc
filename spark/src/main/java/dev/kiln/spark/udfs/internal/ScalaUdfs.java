package dev.kiln.spark.udfs.internal;

import dev.kiln.spark.interop.internal.Scala;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.Encoder;
import org.apache.spark.sql.catalyst.encoders.ExpressionEncoder;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ScalaUDF;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.expressions.SparkUserDefinedFunction;
import org.apache.spark.sql.expressions.UserDefinedFunction;
import org.apache.spark.sql.types.DataType;
import scala.Option;
import scala.runtime.AbstractPartialFunction;

/**
 * Makes the kind of UDF that Scala gets: one that knows its arguments' types, and casts to them.
 */
public final class ScalaUdfs {
  /** Spark can pass these as they are, where an encoder would make a row of each. */
  private static final Set<Class<?>> PLAIN =
      Set.of(String.class, Boolean.class, Integer.class, Long.class, Float.class, Double.class);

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
    Option<Encoder<?>> output = isPlain(result) ? Option.empty() : Option.apply(result);
    return new SparkUserDefinedFunction(
        function, type, Scala.seq(inputs), output, Option.empty(), true, true);
  }

  /** For the optimizer: by then the arguments' encoders have brought about their casts. */
  public static LogicalPlan dropPlainEncoders(LogicalPlan plan) {
    if (!plan.containsPattern(TreePattern.SCALA_UDF())) {
      return plan;
    }
    return (LogicalPlan)
        plan.transformAllExpressions(
            new AbstractPartialFunction<Expression, Expression>() {
              @Override
              public boolean isDefinedAt(Expression part) {
                return part instanceof ScalaUDF call
                    && call.inputEncoders().exists(each -> each.exists(ScalaUdfs::isPlain));
              }

              @Override
              public Expression apply(Expression part) {
                ScalaUDF call = (ScalaUDF) part;
                List<Option<ExpressionEncoder<?>>> needed =
                    Scala.list(call.inputEncoders()).stream()
                        .map(each -> each.filterNot(ScalaUdfs::isPlain))
                        .toList();
                return call.copy(
                    call.function(),
                    call.dataType(),
                    call.children(),
                    Scala.seq(needed),
                    call.outputEncoder(),
                    call.udfName(),
                    call.nullable(),
                    call.udfDeterministic());
              }
            });
  }

  private static boolean isPlain(Encoder<?> encoder) {
    return PLAIN.contains(encoder.clsTag().runtimeClass());
  }
}
