package dev.kiln.spark.engine.internal;

import dev.kiln.spark.interop.internal.Scala;
import java.math.MathContext;
import java.time.ZoneOffset;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Abs;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.RowFrame$;
import org.apache.spark.sql.catalyst.expressions.SpecialFrameBoundary;
import org.apache.spark.sql.catalyst.expressions.SpecifiedWindowFrame;
import org.apache.spark.sql.catalyst.expressions.TimeZoneAwareExpression;
import org.apache.spark.sql.catalyst.expressions.UnaryMinus;
import org.apache.spark.sql.catalyst.expressions.UnboundedPreceding$;
import org.apache.spark.sql.catalyst.expressions.WindowExpression;
import org.apache.spark.sql.catalyst.expressions.WindowSpecDefinition;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.First;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DatetimeType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.TimestampType;

/**
 * The expressions for which Comet gives Spark's value, or fails. {@code RandomQueriesTest} tries
 * each of them on awkward values. Comet can do many more, and anything new to it starts out barred.
 */
final class SameAnswers {
  static final Set<String> EXPRESSIONS =
      Set.of(
          """
      AttributeReference Alias Literal SortOrder ScalarSubquery DynamicPruningSubquery
      And Or Not EqualTo EqualNullSafe LessThan LessThanOrEqual GreaterThan GreaterThanOrEqual In InSet
      IsNull IsNotNull IsNaN If CaseWhen Coalesce Cast
      Add Subtract Multiply Divide Remainder UnaryMinus Abs Round Floor Ceil
      UnscaledValue MakeDecimal KnownFloatingPointNormalized NormalizeNaNAndZero
      Like StartsWith EndsWith Contains Substring Length Concat Upper Lower StringTrim
      Year Quarter Month DayOfMonth DayOfWeek Hour DateAdd DateSub DateDiff TruncDate TruncTimestamp
      AggregateExpression Count Sum Average Min Max First
      WindowExpression WindowSpecDefinition SpecifiedWindowFrame UnboundedPreceding$ UnboundedFollowing$ CurrentRow$
      RowNumber Rank DenseRank Lag Lead
      """
              .strip()
              .split("\\s+"));

  private static final Set<DataType> TYPES =
      Set.of(
          DataTypes.BooleanType,
          DataTypes.ByteType,
          DataTypes.ShortType,
          DataTypes.IntegerType,
          DataTypes.LongType,
          DataTypes.FloatType,
          DataTypes.DoubleType,
          DataTypes.StringType,
          DataTypes.DateType,
          DataTypes.TimestampType,
          DataTypes.TimestampNTZType);

  private SameAnswers() {}

  static boolean forAllOf(Expression expression) {
    return barredIn(expression).findAny().isEmpty();
  }

  static Stream<Expression> barredIn(Expression expression) {
    return Scala.nodes(expression).stream().filter(part -> !forPart(part));
  }

  private static boolean forPart(Expression part) {
    if (!EXPRESSIONS.contains(part.getClass().getSimpleName())) {
      return false;
    }
    // Comet takes a value that leaves the frame out of the sum again, and rounding errors and
    // infinities stay.
    if (part instanceof WindowExpression window
        && window.windowFunction() instanceof AggregateExpression
        && window.dataType() instanceof DoubleType
        && !(window.windowSpec().frameSpecification() instanceof SpecifiedWindowFrame frame
            && frame.lower().equals(UnboundedPreceding$.MODULE$))) {
      return false;
    }
    if (part instanceof AggregateExpression aggregate
        && aggregate.aggregateFunction() instanceof First) {
      // Rows reach Comet's in another order. The one that Spark adds for DISTINCT aggregates sees a
      // single row.
      return aggregate
          .filter()
          .exists(
              rows ->
                  rows instanceof EqualTo group
                      && group.left() instanceof AttributeReference id
                      && id.name().equals("gid"));
    }
    if (part instanceof SpecifiedWindowFrame frame) {
      // Comet's arithmetic for the bounds of a range can overflow.
      return frame.frameType().equals(RowFrame$.MODULE$)
          || Scala.list(frame.children()).stream().allMatch(SpecialFrameBoundary.class::isInstance);
    }
    if (part instanceof WindowSpecDefinition || part instanceof SpecialFrameBoundary) {
      return true;
    }
    // Comet has its own table of time zones, which ends about 2100.
    if (part instanceof TimeZoneAwareExpression zoned
        && !zoned
            .timeZoneId()
            .exists(zone -> DateTimeUtils.getZoneId(zone).normalized().equals(ZoneOffset.UTC))
        && Stream.concat(Stream.of(part), Scala.list(part.children()).stream())
            .anyMatch(each -> each.dataType() instanceof TimestampType)) {
      return false;
    }
    // Spark rounds these to 34 digits.
    if ((part instanceof UnaryMinus || part instanceof Abs)
        && part.dataType() instanceof DecimalType decimal
        && decimal.precision() > MathContext.DECIMAL128.getPrecision()) {
      return false;
    }
    if (part instanceof Cast cast && !isSafeCast(cast.child().dataType(), cast.dataType())) {
      return false;
    }
    return TYPES.contains(part.dataType())
        || part.dataType() instanceof DecimalType
        || (part instanceof Literal && part.dataType() instanceof NullType);
  }

  /**
   * Not from text, nor to it from floating point, where Comet's parsing and printing are its own.
   */
  private static boolean isSafeCast(DataType from, DataType to) {
    return (from instanceof IntegralType && (to instanceof NumericType || to instanceof StringType))
        || (from instanceof DecimalType && (to instanceof DecimalType || to instanceof DoubleType))
        || (from instanceof FloatType && to instanceof DoubleType)
        // Spark's own plan for the average of decimals has this one.
        || (from instanceof DoubleType && to instanceof DecimalType)
        || (from instanceof DatetimeType && to instanceof DatetimeType);
  }
}
