package dev.kiln.magics.sql;

import static org.apache.spark.sql.functions.array;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.make_interval;
import static org.apache.spark.sql.functions.map;

import dev.kiln.kernel.cell.CellFailure;
import dev.kiln.kernel.output.ValueText;
import dev.kiln.spark.sql.internal.SqlText;
import dev.kiln.spark.sql.internal.SqlText.Token;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.Period;
import java.time.YearMonth;
import java.time.ZonedDateTime;
import java.time.temporal.TemporalAccessor;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/**
 * Binds {@code :name} to a widget's text or a Java variable's value. A value never becomes SQL
 * text.
 */
public final class SqlParameters {
  private final Map<String, Object> bound = new HashMap<>();
  private final String sql;

  SqlParameters(
      String statement, Map<String, String> widgets, Map<String, @Nullable Object> variables) {
    List<Token> words = wordsOf(statement);
    StringBuilder text = new StringBuilder();
    int done = 0;
    for (int i = 0; i < words.size(); i++) {
      String name = nameAt(words, i).orElse("");
      if (widgets.containsKey(name)) {
        bound.put(name, widgets.get(name));
      } else if (variables.containsKey(name) && !followsValue(words, i)) {
        List<?> items = itemsOf(variables.get(name));
        if (items != null
            && i > 1
            && words.get(i - 2).is("IN")
            && words.get(i - 1).is("(")
            && i + 2 < words.size()
            && words.get(i + 2).is(")")) {
          text.append(statement, done, words.get(i).start()).append(markersFor(name, items));
          done = words.get(i + 1).end();
        } else {
          bound.put(name, columnOf(name, variables.get(name)));
        }
      }
    }
    sql = text.append(statement, done, statement.length()).toString();
  }

  /** The names in some SQL that can mean variables. */
  public static Set<String> namesIn(String sql) {
    List<Token> words = wordsOf(sql);
    return IntStream.range(0, words.size())
        .filter(i -> !followsValue(words, i))
        .boxed()
        .flatMap(i -> nameAt(words, i).stream())
        .collect(Collectors.toCollection(LinkedHashSet::new));
  }

  static boolean hasJsonPath(String sql) {
    List<Token> words = wordsOf(sql);
    return IntStream.range(1, words.size() - 1)
        .anyMatch(
            i ->
                words.get(i).is(":")
                    && followsValue(words, i)
                    && !words.get(i - 1).is(":")
                    && !words.get(i + 1).is(":")
                    && !sql.matches("(?is).*\\bstruct\\s*<.*"));
  }

  Dataset<Row> run(SparkSession session) {
    return session.sql(sql, bound);
  }

  /** SQL has no marker for a list, so each item gets one. */
  private String markersFor(String name, List<?> items) {
    List<String> markers = new ArrayList<>();
    for (Object item : items) {
      String marker = name + " " + markers.size();
      bound.put(marker, columnOf(name, item));
      markers.add(":" + SqlText.quoteName(marker));
    }
    return items.isEmpty() ? "SELECT NULL WHERE false" : String.join(", ", markers);
  }

  private static List<Token> wordsOf(String sql) {
    return SqlText.tokens(sql).stream()
        .filter(token -> token.kind() != SqlText.Kind.COMMENT)
        .toList();
  }

  private static Optional<String> nameAt(List<Token> words, int at) {
    return words.get(at).is(":") && at + 1 < words.size()
        ? Optional.of(words.get(at + 1).text().replaceAll("^`|`$", "").replace("``", "`"))
        : Optional.empty();
  }

  /** As in the JSON path {@code column:name}, or the type {@code STRUCT<a: name>}. */
  private static boolean followsValue(List<Token> words, int at) {
    return (at > 0
            && words.get(at - 1).end() == words.get(at).start()
            && words.get(at - 1).text().matches("(?s).*[\\w)\\]`'\"]"))
        || (at + 1 < words.size() && words.get(at + 1).start() > words.get(at).end());
  }

  private static @Nullable List<?> itemsOf(@Nullable Object value) {
    return value instanceof Collection<?> items
        ? new ArrayList<>(items)
        : value != null && value.getClass().isArray() && !(value instanceof byte[])
            ? ValueText.elementsOf(value)
            : null;
  }

  private static Column columnOf(String name, @Nullable Object value) {
    List<?> items = itemsOf(value);
    if (items != null) {
      return array(items.stream().map(item -> columnOf(name, item)).toArray(Column[]::new));
    }
    if (value instanceof Map<?, ?> entries) {
      return map(
          entries.entrySet().stream()
              .flatMap(
                  entry ->
                      Stream.of(columnOf(name, entry.getKey()), columnOf(name, entry.getValue())))
              .toArray(Column[]::new));
    }
    if (value instanceof ZonedDateTime || value instanceof OffsetDateTime) {
      return lit(Instant.from((TemporalAccessor) value));
    }
    if (value instanceof BigInteger whole) {
      return lit(new BigDecimal(whole));
    }
    if (value instanceof Enum<?> constant) {
      return lit(constant.name());
    }
    if (value instanceof Period period && period.getDays() != 0) {
      return make_interval(
          lit(period.getYears()), lit(period.getMonths()), lit(0), lit(period.getDays()));
    }
    if (Stream.of(
            CharSequence.class,
            Character.class,
            UUID.class,
            Path.class,
            YearMonth.class,
            LocalTime.class)
        .anyMatch(type -> type.isInstance(value))) {
      return lit(String.valueOf(value));
    }
    if (value == null
        || Stream.of(
                Boolean.class,
                Byte.class,
                Short.class,
                Integer.class,
                Long.class,
                Float.class,
                Double.class,
                BigDecimal.class,
                byte[].class,
                LocalDate.class,
                LocalDateTime.class,
                Instant.class,
                Duration.class,
                Period.class,
                java.sql.Date.class,
                java.sql.Timestamp.class)
            .anyMatch(type -> type.isInstance(value))) {
      return lit(value);
    }
    throw new CellFailure(
        "ParameterError",
        "The variable %s holds a %s, which can't be a parameter. Numbers, text, java.time values, lists and maps can. For a Dataset, make a temporary view."
            .formatted(name, value.getClass().getSimpleName()));
  }
}
