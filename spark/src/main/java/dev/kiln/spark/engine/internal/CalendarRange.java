package dev.kiln.spark.engine.internal;

import dev.kiln.spark.interop.internal.Scala;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.DateAdd;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetDateField;
import org.apache.spark.sql.catalyst.expressions.GreaterThan;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.LessThan;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.expressions.TruncDate;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DateType;
import scala.Option;

/**
 * Comet's calendar ends near the year 262,000, and it gives NULL for a later or earlier date. This
 * makes it fail there instead, so that Spark answers.
 */
final class CalendarRange {
  private static final int MAX_DAYS = 250_000 * 365;

  private CalendarRange() {}

  static Expression guard(Expression expression) {
    return Scala.changeUp(
        expression,
        part ->
            part instanceof GetDateField || part instanceof TruncDate || part instanceof Cast
                ? part.mapChildren(
                    argument ->
                        argument.dataType() instanceof DateType ? inRange(argument) : argument)
                : part);
  }

  private static Expression inRange(Expression date) {
    Expression outside =
        new Or(new LessThan(date, day(-MAX_DAYS)), new GreaterThan(date, day(MAX_DAYS)));
    Expression overflow =
        new Cast(
            new If(
                outside,
                Literal.create(Long.MAX_VALUE, DataTypes.LongType),
                Literal.create(0L, DataTypes.LongType)),
            DataTypes.IntegerType,
            Option.empty(),
            EvalMode.ANSI());
    return new DateAdd(date, overflow);
  }

  private static Expression day(int number) {
    return new Literal(number, DataTypes.DateType);
  }
}
