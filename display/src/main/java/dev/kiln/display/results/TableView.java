package dev.kiln.display.results;

import static org.apache.spark.sql.functions.array;
import static org.apache.spark.sql.functions.array_contains;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.concat;
import static org.apache.spark.sql.functions.length;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.lower;
import static org.apache.spark.sql.functions.substr;
import static org.apache.spark.sql.functions.substring;
import static org.apache.spark.sql.functions.to_json;

import com.fasterxml.jackson.databind.JsonNode;
import dev.kiln.display.rows.Heading;
import dev.kiln.display.rows.internal.DatasetText;
import dev.kiln.spark.sheets.Typing;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * All the rows of a table in the extension, as its user has filtered and sorted them.
 *
 * @param rows with the columns c0, c1 and so on, since names may repeat
 */
public record TableView(Dataset<Row> rows, List<Heading> headings) {
  /** What a time lacks of the longest way to write one. */
  private static final String MIDNIGHT = "0000-00-00 00:00:00.000000";

  /**
   * Takes the table's Dataset if it is still known, or else the rows that came with the request.
   */
  public static TableView of(JsonNode request, Results results, SparkSession session) {
    Optional<Dataset<?>> kept = results.find(request.path("result").asText());
    if (kept.isEmpty() && !request.has("rows")) {
      throw new IllegalStateException("The kernel no longer has this result. Run the cell again.");
    }
    Dataset<?> data = kept.orElseGet(() -> sentRows(request, session));
    TableView all =
        new TableView(
            data.toDF(
                IntStream.range(0, data.columns().length)
                    .mapToObj(i -> "c" + i)
                    .toArray(String[]::new)),
            Arrays.stream(data.schema().fields()).map(Heading::of).toList());
    return kept.isPresent() ? all.narrowed(request) : all;
  }

  static Column column(int position) {
    return col("c" + position);
  }

  /** As the table shows it, but for a nested value, which is JSON. */
  Column text(int position) {
    return headings.get(position).kind() == Heading.Kind.NESTED
        ? to_json(
            column(position),
            Map.of(
                "ignoreNullFields",
                "false",
                "timestampFormat",
                "yyyy-MM-dd HH:mm:ss.SSSSSS",
                "timestampNTZFormat",
                "yyyy-MM-dd HH:mm:ss.SSSSSS"))
        : DatasetText.asText(column(position));
  }

  Column[] eachColumn(IntFunction<Column> value) {
    return IntStream.range(0, headings.size()).mapToObj(value).toArray(Column[]::new);
  }

  private TableView narrowed(JsonNode request) {
    Dataset<Row> left = rows;
    for (JsonNode filter : request.path("filters")) {
      left =
          left.where(
              condition(
                  filter.path("column").asInt(),
                  filter.path("operator").asText(),
                  filter.path("operand").asText()));
    }
    String sought = request.path("search").asText();
    if (!sought.isEmpty()) {
      left =
          left.where(
              array_contains(array(eachColumn(i -> condition(i, "contains", sought))), true));
    }
    int direction = request.at("/sorting/direction").asInt();
    if (direction != 0) {
      int position = request.at("/sorting/column").asInt();
      Column key =
          headings.get(position).kind() == Heading.Kind.NUMBER
              ? column(position)
              : DatasetText.asText(column(position));
      left = left.orderBy(direction > 0 ? key.asc() : key.desc());
    }
    return new TableView(left, headings);
  }

  /**
   * The extension has parsed the filter, and applies it in the same way to the rows that it shows.
   */
  private Column condition(int position, String operator, String operand) {
    Column text = DatasetText.asText(column(position));
    return switch (operator) {
      case "is null" -> text.isNull();
      case "is not null" -> text.isNotNull();
      case "contains" -> lower(text).contains(operand.toLowerCase(Locale.ROOT));
      default ->
          switch (headings.get(position).kind()) {
            // A float is the number that its text says, and a day stands for all its times.
            case NUMBER ->
                headings.get(position).type().matches("float|double")
                    ? compared(operator, text.cast("double"), lit(Double.valueOf(operand)))
                    : compared(operator, column(position), lit(new BigDecimal(operand)));
            case TIME ->
                compared(
                    operator,
                    substring(
                        concat(text, substr(lit(MIDNIGHT), length(text).plus(1))),
                        1,
                        operand.length()),
                    lit(operand));
            case TEXT, NESTED -> compared(operator, text, lit(operand));
          };
    };
  }

  private static Column compared(String operator, Column value, Column bound) {
    return switch (operator) {
      case "=" -> value.equalTo(bound);
      case "<>" -> value.notEqual(bound);
      case "<" -> value.lt(bound);
      case "<=" -> value.leq(bound);
      case ">" -> value.gt(bound);
      case ">=" -> value.geq(bound);
      default -> throw new IllegalArgumentException("There is no filter " + operator);
    };
  }

  private static Dataset<Row> sentRows(JsonNode request, SparkSession session) {
    List<JsonNode> columns = request.path("columns").valueStream().toList();
    List<Row> texts =
        request
            .path("rows")
            .valueStream()
            .map(row -> RowFactory.create(row.valueStream().map(JsonNode::textValue).toArray()))
            .toList();
    StructType schema =
        DataTypes.createStructType(
            IntStream.range(0, columns.size())
                .mapToObj(i -> DataTypes.createStructField("c" + i, DataTypes.StringType, true))
                .toList());
    return session
        .createDataFrame(texts, schema)
        .select(
            IntStream.range(0, columns.size())
                .mapToObj(
                    i ->
                        column(i)
                            .try_cast(
                                typeOf(columns.get(i), texts.stream().map(row -> row.getString(i))))
                            .alias(columns.get(i).path("name").asText()))
                .toArray(Column[]::new));
  }

  /** A table of Java's values has Java's names for its types. */
  private static DataType typeOf(JsonNode column, Stream<@Nullable String> texts) {
    String type =
        column.path("type").asText().replace("LocalDate", "date").replace("Boolean", "boolean");
    if (type.matches(
        "boolean|(tiny|small|big)?int|float|double|decimal\\(\\d+,\\d+\\)|date|timestamp(_ntz)?")) {
      return DataType.fromDDL(type);
    }
    return column.path("kind").asText().equals("number")
        ? Typing.ofPlain(texts.filter(Objects::nonNull).toList())
        : DataTypes.StringType;
  }
}
