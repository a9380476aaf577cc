package dev.kiln.display.charts;

import static org.apache.spark.sql.functions.abs;
import static org.apache.spark.sql.functions.floor;
import static org.apache.spark.sql.functions.max;
import static org.apache.spark.sql.functions.min;
import static org.apache.spark.sql.functions.round;
import static org.apache.spark.sql.functions.when;

import java.util.stream.DoubleStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.NumericType;

/**
 * Equal ranges of a round width that cover a numeric column.
 *
 * @param value the column, null where it isn't finite
 * @param digits the width's digits after the point
 */
record Bins(Column value, double width, int digits) {
  /** Runs a job, to find the column's extent. There will be at most {@code most} + 1 bins. */
  static Bins of(Dataset<?> data, String name, Column column, int most) {
    Column value = numbers(data, name, column);
    Row extent = data.agg(min(value), max(value)).first();
    double least = extent.isNullAt(0) ? 0 : (extent.getDouble(1) - extent.getDouble(0)) / most;
    double width = roundStep(least);
    return new Bins(value, width, Math.max(0, -(int) Math.floor(Math.log10(width))));
  }

  /** The first of 1, 2, 5, 10 and so on, at any scale, that is no less than {@code least}. */
  static double roundStep(double least) {
    double unit = least > 0 ? Math.pow(10, Math.floor(Math.log10(least))) : 1;
    return DoubleStream.of(1, 2, 5)
        .map(step -> step * unit)
        .filter(step -> step >= least)
        .findFirst()
        .orElse(10 * unit);
  }

  /** The finite values of a column that must be numeric. */
  static Column numbers(Dataset<?> data, String name, Column column) {
    if (!(data.select(column).schema().apply(0).dataType() instanceof NumericType)) {
      throw new IllegalArgumentException(
          "This chart needs numbers, and " + name + " has none. Cast it.");
    }
    return finite(column);
  }

  static Column finite(Column column) {
    Column number = column.cast("double");
    // To Spark, NaN is greater than infinity.
    return when(abs(number).lt(Double.POSITIVE_INFINITY), number);
  }

  Column start() {
    return at(0);
  }

  Column middle() {
    return at(0.5);
  }

  Column end() {
    return at(1);
  }

  /** The first rounding keeps 0.3 / 0.1, which is 2.999…, in the bin that starts at 0.3. */
  private Column at(double fraction) {
    return round(floor(round(value.divide(width), 9)).plus(fraction).multiply(width), digits + 1);
  }
}
