package dev.kiln.display.charts;

import static java.util.stream.Collectors.joining;
import static org.apache.spark.sql.functions.array;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.count;
import static org.apache.spark.sql.functions.floor;
import static org.apache.spark.sql.functions.least;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.max;
import static org.apache.spark.sql.functions.min;
import static org.apache.spark.sql.functions.posexplode;
import static org.apache.spark.sql.functions.row_number;
import static org.apache.spark.sql.functions.when;

import dev.kiln.display.rows.Heading;
import dev.kiln.display.rows.internal.DatasetText;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.expressions.Window;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StringType;
import org.jspecify.annotations.Nullable;

/** Profiles each column of a Dataset, exactly and over all rows, in two passes. */
public final class Summary {
  private static final int BINS = 10;
  private static final String BARS = "▁▂▃▄▅▆▇█";

  /**
   * One column's profile.
   *
   * @param histogram ten equal ranges from min to max, or else the ten commonest values
   */
  public record Profile(
      String column,
      String type,
      long values,
      long nulls,
      long distinct,
      @Nullable String min,
      @Nullable String max,
      String histogram) {}

  private final List<Heading> headings;
  private final Dataset<Row> data;

  private Summary(Dataset<?> source) {
    headings = Arrays.stream(source.schema().fields()).map(Heading::of).toList();
    data =
        source.toDF(
            IntStream.range(0, headings.size()).mapToObj(i -> "c" + i).toArray(String[]::new));
  }

  public static List<Profile> of(Dataset<?> data) {
    return data.schema().isEmpty() ? List.of() : new Summary(data).profiles();
  }

  private List<Profile> profiles() {
    Row totals = data.agg(count(lit(1)), eachColumn(this::totalsOf)).first();
    Map<Integer, List<Row>> frequencies = frequencies(totals);
    List<Profile> profiles = new ArrayList<>();
    for (int i = 0; i < headings.size(); i++) {
      Row own = totals.getStruct(i + 1);
      List<Row> counts = frequencies.getOrDefault(i, List.of());
      long distinct =
          counts.stream()
              .filter(row -> !row.<Boolean>getAs("binned"))
              .mapToLong(row -> row.<Long>getAs("distinct"))
              .findFirst()
              .orElse(0);
      Heading heading = headings.get(i);
      profiles.add(
          new Profile(
              heading.name(),
              heading.type(),
              own.getLong(0),
              totals.getLong(0) - own.getLong(0),
              distinct,
              own.getString(1),
              own.getString(2),
              bars(counts, isScaled(i))));
    }
    return profiles;
  }

  private Column totalsOf(int i) {
    Column value = col("c" + i);
    DataType type = data.schema().apply(i).dataType();
    boolean hasRange = isScaled(i) || type instanceof StringType || type instanceof BooleanType;
    Column ordered = hasRange ? value : lit(null);
    return org.apache.spark.sql.functions.struct(
        count(value),
        DatasetText.asText(min(ordered)),
        DatasetText.asText(max(ordered)),
        min(position(i)),
        max(position(i)));
  }

  /** For each column its commonest values, and its bins if it has a scale, in one shuffle. */
  private Map<Integer, List<Row>> frequencies(Row totals) {
    Column[] texts = eachColumn(i -> DatasetText.asText(col("c" + i)));
    Column[] bins = eachColumn(i -> bin(i, totals.getStruct(i + 1)).cast("string"));
    var perColumn = Window.partitionBy("pos");
    return data
        .select(
            posexplode(
                array(
                    Stream.concat(Arrays.stream(texts), Arrays.stream(bins))
                        .toArray(Column[]::new))))
        .where(col("col").isNotNull())
        .groupBy("pos", "col")
        .count()
        .withColumn("distinct", count(lit(1)).over(perColumn))
        .withColumn("rank", row_number().over(perColumn.orderBy(col("count").desc())))
        .where(col("rank").leq(BINS))
        .withColumn("binned", col("pos").geq(headings.size()))
        .withColumn(
            "bin", when(col("binned"), col("col").cast("int")).otherwise(col("rank").minus(1)))
        .drop("col")
        .collectAsList()
        .stream()
        .collect(Collectors.groupingBy(row -> row.<Integer>getAs("pos") % headings.size()));
  }

  private Column bin(int i, Row totals) {
    if (totals.isNullAt(3)) {
      return lit(null);
    }
    double width = (totals.getDouble(4) - totals.getDouble(3)) / BINS;
    return when(
        position(i).isNotNull(),
        least(
            floor(position(i).minus(totals.getDouble(3)).divide(width > 0 ? width : 1)),
            lit(BINS - 1)));
  }

  /** A value's place on its column's scale. */
  private Column position(int i) {
    Column value = col("c" + i);
    return Bins.finite(
        !isScaled(i)
            ? lit(null)
            : headings.get(i).kind() == Heading.Kind.TIME ? value.cast("timestamp") : value);
  }

  private boolean isScaled(int i) {
    return headings.get(i).kind() == Heading.Kind.NUMBER
        || headings.get(i).kind() == Heading.Kind.TIME;
  }

  private Column[] eachColumn(IntFunction<Column> column) {
    return IntStream.range(0, headings.size()).mapToObj(column).toArray(Column[]::new);
  }

  private static String bars(List<Row> counts, boolean binned) {
    long[] heights = new long[BINS];
    counts.stream()
        .filter(row -> row.<Boolean>getAs("binned") == binned)
        .forEach(row -> heights[row.<Integer>getAs("bin")] = row.<Long>getAs("count"));
    long tallest = Arrays.stream(heights).max().orElse(0);
    return Arrays.stream(heights)
        .mapToObj(
            height ->
                height == 0
                    ? "·"
                    : String.valueOf(BARS.charAt((int) ((height * BARS.length() - 1) / tallest))))
        .collect(joining())
        .replaceFirst(binned && tallest > 0 ? "$" : "·+$", "");
  }
}
