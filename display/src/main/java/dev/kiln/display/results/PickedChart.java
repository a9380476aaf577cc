package dev.kiln.display.results;

import static java.util.Objects.requireNonNull;
import static org.apache.spark.sql.functions.call_function;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.count_distinct;

import com.fasterxml.jackson.databind.JsonNode;
import dev.kiln.display.charts.Chart;
import dev.kiln.kernel.output.MimeBundle;
import dev.kiln.spark.sql.internal.SqlText;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;

/** The chart that a user has picked for a table, drawn by the same code as one from a cell. */
public final class PickedChart {
  private PickedChart() {}

  /** The Vega-Lite spec. The choice has positions for columns, and their titles. */
  public static String specOf(TableView table, JsonNode choice) {
    Map<String, Column> used = new LinkedHashMap<>();
    Function<String, String> nameOf = role -> choice.at("/" + role + "/title").asText();
    // Titles that differ only in letter case would be one column to Spark.
    UnaryOperator<String> use =
        role -> {
          String name = nameOf.apply(role);
          while (used.keySet().stream().anyMatch(name::equalsIgnoreCase)) {
            name += " ";
          }
          used.put(name, TableView.column(choice.at("/" + role + "/column").asInt()).alias(name));
          return name;
        };
    Map<String, String> names = new HashMap<>();
    Stream.of("x", "y", "series")
        .filter(choice::has)
        .forEach(role -> names.put(role, use.apply(role)));
    String x = requireNonNull(names.get("x"));
    String y = names.getOrDefault("y", x);
    String series = names.get("series");
    String kind = choice.path("kind").asText();
    AtomicReference<MimeBundle> drawn = new AtomicReference<>();
    Chart plain = new Chart(drawn::set, table.rows().select(used.values().toArray(Column[]::new)));
    Chart chart = series == null || kind.equals("heat map") ? plain : plain.by(series);
    String aggregate = choice.path("aggregate").asText();
    Column value =
        aggregate(aggregate, col(SqlText.quoteName(y)))
            .alias(aggregate + " of " + nameOf.apply("y"));
    switch (kind) {
      case "bar" -> chart.bar(x, value);
      case "stacked bar" -> chart.stacked().bar(x, value);
      case "line" -> chart.line(x, value);
      case "area" -> chart.area(x, value);
      case "pie" -> chart.pie(x, value);
      case "scatter" -> chart.scatter(x, y);
      case "histogram" -> chart.histogram(x);
      case "box" -> chart.box(x, y);
      case "heat map" ->
          chart.heatMap(x, requireNonNull(series, "Choose a column for Rows."), value);
      default -> throw new IllegalArgumentException("There is no chart " + kind);
    }
    return requireNonNull(requireNonNull(drawn.get()).forms().get(Chart.VEGA_LITE));
  }

  private static Column aggregate(String name, Column values) {
    return switch (name) {
      case "sum", "mean", "median", "min", "max", "count" -> call_function(name, values);
      case "distinct" -> count_distinct(values);
      default -> throw new IllegalArgumentException("There is no aggregate " + name);
    };
  }
}
