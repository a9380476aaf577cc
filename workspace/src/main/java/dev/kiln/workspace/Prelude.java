package dev.kiln.workspace;

import dev.kiln.display.Display;
import dev.kiln.display.charts.Chart;
import dev.kiln.kernel.output.MimeBundle;
import dev.kiln.magics.dbutils.DbUtils;
import dev.kiln.spark.encoders.Frames;
import dev.kiln.spark.encoders.internal.TypeEncoders;
import dev.kiln.spark.readfiles.internal.ReadFiles;
import dev.kiln.spark.udfs.Fn;
import dev.kiln.spark.udfs.TypedLambda;
import dev.kiln.spark.udfs.Udfs;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoder;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.expressions.UserDefinedFunction;
import org.jspecify.annotations.Nullable;

/**
 * The names that every cell has, by a static import. Each means what it does in the calling code's
 * own notebook. In a kernel the fields stay null: cell code reaches {@link PreludeFields} instead.
 * Only a packaged job sets them.
 */
@SuppressWarnings({"NullAway.Init", "NonFinalStaticField"})
public final class Prelude {
  /** The notebook's session. Code that uses it waits until it has started. */
  public static SparkSession spark;

  /** The context behind {@link #spark}, for RDDs. */
  public static JavaSparkContext sc;

  /** Files, secrets and widgets. {@code dbutils.help()} tells more. */
  public static DbUtils dbutils;

  /** The result of the last query in a {@code %sql} cell, or null before there is one. */
  public static @Nullable Dataset<Row> _sqldf;

  private Prelude() {}

  /**
   * Shows a Dataset, RDD, collection, map or record as a table, and an image as a picture. Returns
   * an id for {@link #updateDisplay}.
   */
  public static String display(@Nullable Object value) {
    return display(value, Display.DEFAULT_ROWS);
  }

  /** Shows a value, and up to {@code maxRows} rows of it where the usual 1,000 are too few. */
  public static String display(@Nullable Object value, int maxRows) {
    return Surroundings.ofCaller("display").display().show(value, maxRows);
  }

  /** Shows a value in the forms that are named: {@code display("# Title", "text/markdown")}. */
  public static String display(@Nullable Object value, String... mimeTypes) {
    return display(render(value, mimeTypes));
  }

  /** What {@code display} would show, as a value that a cell can end in. */
  public static MimeBundle render(@Nullable Object value, String... mimeTypes) {
    return Surroundings.ofCaller("render").display().render(value, List.of(mimeTypes));
  }

  /** Replaces the output for which {@code display} returned an id. */
  public static void updateDisplay(String id, @Nullable Object value, String... mimeTypes) {
    Surroundings.ofCaller("updateDisplay").display().update(id, render(value, mimeTypes));
  }

  /** Short for {@code System.out.printf}. */
  @SuppressWarnings("AnnotateFormatMethod")
  public static void printf(String format, @Nullable Object... arguments) {
    System.out.printf(format, arguments);
  }

  /** Shows HTML. An image at {@code /files/x} is taken from {@code dbfs:/FileStore/x}. */
  public static void displayHTML(String html) {
    Surroundings.ofCaller("displayHTML").display().showHtml(html);
  }

  /** A chart of all the rows, in one line: {@code chart(sales).bar("city", sum("amount"));}. */
  public static Chart chart(Dataset<?> data) {
    return Surroundings.ofCaller("chart").display().chart(data);
  }

  /**
   * Marks an exercise: says that it passed, or fails the cell with the difference. Numbers compare
   * by value, and Datasets by column names and rows, in order only if {@code expected} is sorted.
   */
  public static void check(String name, @Nullable Object actual, @Nullable Object expected) {
    Surroundings.ofCaller("check").exercises().check(name, actual, expected);
  }

  /**
   * The rows of a file or folder, in any format, with the types that they have: SQL's {@code
   * read_files}.
   */
  public static Dataset<Row> readFiles(String path) {
    return readFiles(path, Map.of());
  }

  /** The same with options, such as {@code Map.of("sheet", "Sales", "header", false)}. */
  public static Dataset<Row> readFiles(String path, Map<String, ?> options) {
    return ReadFiles.rows(session(), path, options);
  }

  /** A Dataset of records, or of other values of one class. */
  public static <T> Dataset<T> toDS(Collection<T> values) {
    return Frames.of(session(), values);
  }

  /** A Dataset of values of the given class, of which there may be none. */
  public static <T> Dataset<T> toDS(Collection<T> values, Class<T> type) {
    return session().createDataset(new ArrayList<>(values), encoder(type));
  }

  /** The encoder of a record, a bean or a simple type. */
  public static <T> Encoder<T> encoder(Class<T> type) {
    return TypeEncoders.of(type);
  }

  /** A DataFrame from a schema such as {@code "a INT, b STRING"} and rows made by {@link #row}. */
  public static Dataset<Row> dataFrame(String schema, Row... rows) {
    return Frames.of(session(), schema, List.of(rows));
  }

  /** A DataFrame from a schema and a list of rows. */
  public static Dataset<Row> dataFrame(String schema, List<Row> rows) {
    return Frames.of(session(), schema, rows);
  }

  /** A row of values. A List is an array, a Map a map, and another row a struct. */
  public static Row row(@Nullable Object @Nullable ... values) {
    return RowFactory.create(values == null ? new Object[] {null} : values);
  }

  /** A function of no arguments. */
  public static <R> UserDefinedFunction udf(Fn.Of0<R> function) {
    return udf(TypedLambda.erased(function));
  }

  /** A function whose types are the lambda's: {@code udf((String s) -> s.length())}. */
  public static <A, R> UserDefinedFunction udf(Fn.Of1<A, R> function) {
    return udf(TypedLambda.erased(function));
  }

  /** A function of two arguments, which Spark casts to the lambda's types. */
  public static <A, B, R> UserDefinedFunction udf(Fn.Of2<A, B, R> function) {
    return udf(TypedLambda.erased(function));
  }

  /** A function of three arguments. */
  public static <A, B, C, R> UserDefinedFunction udf(Fn.Of3<A, B, C, R> function) {
    return udf(TypedLambda.erased(function));
  }

  /** A function of four arguments. */
  public static <A, B, C, D, R> UserDefinedFunction udf(Fn.Of4<A, B, C, D, R> function) {
    return udf(TypedLambda.erased(function));
  }

  /** A function of five arguments. */
  public static <A, B, C, D, E, R> UserDefinedFunction udf(Fn.Of5<A, B, C, D, E, R> function) {
    return udf(TypedLambda.erased(function));
  }

  /** What the kernel compiles a call with a typed lambda to. */
  public static UserDefinedFunction udf(TypedLambda function) {
    return Udfs.scalar(function);
  }

  /**
   * An aggregate, as one function of a group's values: {@code udaf((List<Double> values) -> ...)}.
   * Nulls are left out, and a group with no values gives null. A list of records takes one column
   * for each component.
   */
  public static <A, R> UserDefinedFunction udaf(Fn.Of1<List<A>, R> function) {
    return udaf(TypedLambda.erased(function));
  }

  /** What the kernel compiles a call with a typed lambda to. */
  public static UserDefinedFunction udaf(TypedLambda function) {
    return Udfs.aggregate(function);
  }

  private static SparkSession session() {
    return Surroundings.ofCaller("spark").spark().get();
  }
}
