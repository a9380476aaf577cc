package dev.kiln.display.charts;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.count;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.percentile;

import com.fasterxml.jackson.databind.JsonNode;
import dev.kiln.display.json.JsonForms;
import dev.kiln.display.rows.Heading;
import dev.kiln.display.rows.Page;
import dev.kiln.display.rows.internal.DatasetText;
import dev.kiln.display.tables.PipeLayout;
import dev.kiln.display.tables.Table;
import dev.kiln.kernel.output.MimeBundle;
import dev.kiln.spark.sql.internal.SqlText;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/**
 * A chart of all the rows of a Dataset, which Spark aggregates: {@code chart(sales).bar("city",
 * sum("amount"))}. Each kind's method shows it at once.
 */
public final class Chart {
  public static final String VEGA_LITE = "application/vnd.vegalite.v5+json";

  private static final int MAX_MARKS = 5000;
  private static final int HISTOGRAM_BINS = 20;
  private static final int SCATTER_BINS = 50;
  private static final List<String> QUARTILES =
      List.of("min", "lower quartile", "median", "upper quartile", "max");
  private static final Page.Limits LIMITS = new Page.Limits(MAX_MARKS, 10 * Page.MEGABYTE);

  private final Consumer<MimeBundle> shown;
  private final Dataset<?> data;
  private final @Nullable String series;
  private final boolean stacked;

  public Chart(Consumer<MimeBundle> shown, Dataset<?> data) {
    this(shown, data, null, false);
  }

  private Chart(
      Consumer<MimeBundle> shown, Dataset<?> data, @Nullable String series, boolean stacked) {
    this.shown = shown;
    this.data = data;
    this.series = series;
    this.stacked = stacked;
  }

  /** The same chart, with a series in its own colour for each value of a column. */
  public Chart by(String column) {
    return new Chart(shown, data, column, stacked);
  }

  /** The same chart, with the bars of its series on top of each other. */
  public Chart stacked() {
    return new Chart(shown, data, series, true);
  }

  /** A bar for each value of x. {@code y} is an aggregate, such as {@code sum("amount")}. */
  public void bar(String x, Column y) {
    show(stacked ? VegaLite.Kind.STACKED_BAR : VegaLite.Kind.BAR, grouped(y, column(x)), "");
  }

  /** A line through an aggregate for each value of x. */
  public void line(String x, Column y) {
    show(VegaLite.Kind.LINE, grouped(y, column(x)), "");
  }

  /** A filled line. Series are stacked. */
  public void area(String x, Column y) {
    show(VegaLite.Kind.AREA, grouped(y, column(x)), "");
  }

  /** A slice for each value of x. */
  public void pie(String x, Column y) {
    refuseSeries("A pie");
    show(VegaLite.Kind.PIE, grouped(y, column(x)), "");
  }

  /** A cell for each pair of x and y, in a shade for the aggregate. */
  public void heatMap(String x, String y, Column value) {
    refuseSeries("A heat map");
    show(VegaLite.Kind.HEAT_MAP, grouped(value, column(x), column(y)), "");
  }

  /** For each value of x, the exact quartiles of y, with whiskers to its least and greatest. */
  public void box(String x, String y) {
    refuseSeries("A box plot");
    Column fractions = lit(new double[] {0, 0.25, 0.5, 0.75, 1});
    Dataset<Row> groups =
        grouped(percentile(Bins.numbers(data, y, column(y)), fractions), column(x))
            .toDF("x", "quartiles");
    Stream<Column> quartiles =
        IntStream.range(0, QUARTILES.size())
            .mapToObj(i -> col("quartiles").getItem(i).alias(QUARTILES.get(i) + " of " + y));
    show(
        VegaLite.Kind.BOX,
        groups.select(
            Stream.concat(Stream.of(col("x").alias(x)), quartiles).toArray(Column[]::new)),
        "");
  }

  /**
   * A point for each row. Past 5,000 rows, each point stands for its neighbours, and has their
   * size.
   */
  public void scatter(String x, String y) {
    Page points = DatasetText.firstRows(data.select(withSeries(column(x), column(y))), LIMITS);
    if (!points.truncated()) {
      show(VegaLite.Kind.SCATTER, data.select(withSeries(column(x), column(y))), points, "");
      return;
    }
    Column across = Bins.of(data, x, column(x), SCATTER_BINS).middle().alias(x);
    Column up = Bins.of(data, y, column(y), SCATTER_BINS).middle().alias(y);
    show(
        VegaLite.Kind.DENSITY,
        grouped(count(lit(1)).alias("rows"), across, up),
        "All rows, gathered on a grid");
  }

  /** How many rows have x in each of about 20 ranges. Nulls, NaN and infinities are left out. */
  public void histogram(String x) {
    Bins bins = Bins.of(data, x, column(x), HISTOGRAM_BINS);
    Dataset<Row> counts =
        grouped(count(lit(1)).alias("rows"), bins.start().alias(x), bins.end().alias("to"));
    show(VegaLite.Kind.HISTOGRAM, counts.where(counts.col(SqlText.quoteName(x)).isNotNull()), "");
  }

  @Override
  public String toString() {
    return "A chart with no kind yet. Add .bar(x, y), .line(x, y), .area(x, y), .pie(x, y), .scatter(x, y), .histogram(x), .box(x, y) or .heatMap(x, y, value).";
  }

  private void refuseSeries(String chart) {
    if (series != null) {
      throw new IllegalArgumentException(chart + " has no series.");
    }
  }

  /** A name that the Dataset has means that column, even with a dot in it. */
  private Column column(String name) {
    return col(Arrays.asList(data.columns()).contains(name) ? SqlText.quoteName(name) : name);
  }

  private Column[] withSeries(Column... columns) {
    return Stream.concat(Arrays.stream(columns), Stream.ofNullable(series).map(this::column))
        .toArray(Column[]::new);
  }

  /** The keys, the series if any, and then the aggregate, in the keys' order. */
  private Dataset<Row> grouped(Column aggregate, Column... keys) {
    Dataset<Row> groups = data.groupBy(withSeries(keys)).agg(aggregate);
    String[] names = groups.columns();
    String[] positions =
        IntStream.range(0, names.length).mapToObj(i -> "c" + i).toArray(String[]::new);
    return groups
        .toDF(positions)
        .orderBy(
            Arrays.stream(positions)
                .limit(names.length - 1L)
                .map(name -> col(name))
                .toArray(Column[]::new))
        .toDF(names);
  }

  private void show(VegaLite.Kind kind, Dataset<Row> marks, String note) {
    show(kind, marks, DatasetText.firstRows(marks, LIMITS), note);
  }

  private void show(VegaLite.Kind kind, Dataset<Row> marks, Page page, String note) {
    if (page.truncated()) {
      throw new IllegalArgumentException(
          "This chart would have over 5,000 marks. Give x or the series fewer values, as by date_trunc or round.");
    }
    Table table =
        Table.of(Arrays.stream(marks.schema().fields()).map(Heading::of).toList(), page, LIMITS);
    JsonNode spec = VegaLite.spec(kind, table, series != null, note);
    shown.accept(
        MimeBundle.text(PipeLayout.of(table))
            .with(MimeBundle.HTML, SvgChart.imageOf(spec))
            .with(VEGA_LITE, JsonForms.of(spec))
            .with(JsonForms.type("chart"), "{}"));
  }
}
