package dev.kiln.magics.exercises;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.kiln.home.Redactor;
import dev.kiln.kernel.output.ValueText;
import dev.kiln.spark.internal.DatasetText;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;
import scala.jdk.javaapi.CollectionConverters;

/** How an exercise's answer differs from the expected one, in a learner's terms. */
final class Comparison {
  private static final int MAX_ROWS = 100_000;
  private static final int SHOWN_ROWS = 5;
  private static final int SHOWN_CHARS = 300;

  /** Sums of doubles differ in their last digits with the order of adding. */
  private static final MathContext DOUBLE_DIGITS = new MathContext(11);

  /** Rows whose doubles round apart are compared pair by pair, if there are this few. */
  private static final int MAX_NEAR_MISSES = 1000;

  private Comparison() {}

  static Optional<String> differenceOf(@Nullable Object actual, @Nullable Object expected) {
    if (actual instanceof Dataset<?> found && expected instanceof Dataset<?> wanted) {
      return differenceOf(found.toDF(), wanted.toDF(), DatasetText.sortColumns(wanted));
    }
    if (agree(actual, expected)) {
      return Optional.empty();
    }
    String hint =
        textOf(actual).equals(textOf(expected))
            ? "\nThey look alike, so their types differ: text for a number, perhaps."
            : "";
    return Optional.of("Expected: " + textOf(expected) + "\nGot:      " + textOf(actual) + hint);
  }

  private static Optional<String> differenceOf(
      Dataset<Row> actual, Dataset<Row> expected, List<Integer> sortedBy) {
    if (!Arrays.equals(actual.columns(), expected.columns(), String.CASE_INSENSITIVE_ORDER)) {
      return Optional.of(
          "Expected the columns "
              + textOf(expected.columns())
              + ", and got "
              + textOf(actual.columns())
              + ".");
    }
    List<Row> wanted = expected.takeAsList(MAX_ROWS + 1);
    if (wanted.size() > MAX_ROWS) {
      throw new IllegalArgumentException(
          "check compares up to 100,000 rows. Compare a summary of them.");
    }
    List<Row> found = actual.takeAsList(MAX_ROWS + 1);
    if (found.size() > MAX_ROWS) {
      return Optional.of("Expected " + wanted.size() + " rows, and got over 100,000.");
    }
    List<Row> missing = without(wanted, found);
    List<Row> extra = without(found, wanted);
    if (missing.size() <= MAX_NEAR_MISSES && extra.size() <= MAX_NEAR_MISSES) {
      missing.removeIf(
          row ->
              extra.stream()
                  .filter(other -> agree(row, other))
                  .findFirst()
                  .map(extra::remove)
                  .isPresent());
    }
    if (!missing.isEmpty() || !extra.isEmpty()) {
      String types =
          missing.isEmpty()
                  || extra.isEmpty()
                  || actual
                      .schema()
                      .simpleString()
                      .equalsIgnoreCase(expected.schema().simpleString())
              ? ""
              : "\nExpected the types "
                  + expected.schema().simpleString()
                  + ", and got "
                  + actual.schema().simpleString()
                  + ".";
      return Optional.of(
          "Expected "
              + wanted.size()
              + " rows of "
              + textOf(expected.columns())
              + ", and got "
              + found.size()
              + "."
              + listed("Missing", missing)
              + listed("Not expected", extra)
              + types);
    }
    return IntStream.range(0, wanted.size())
        .filter(
            i ->
                !sortedBy.stream()
                    .allMatch(key -> agree(wanted.get(i).get(key), found.get(i).get(key))))
        .mapToObj(
            i ->
                "The rows are right, but their order isn't. Row "
                    + (i + 1)
                    + " should be "
                    + textOf(wanted.get(i))
                    + ", and is "
                    + textOf(found.get(i))
                    + ".")
        .findFirst();
  }

  /** Each of the others takes away one equal row. */
  private static List<Row> without(List<Row> rows, List<Row> others) {
    Map<Object, Integer> left = new HashMap<>();
    others.forEach(row -> left.merge(plain(row), 1, Integer::sum));
    return rows.stream()
        .filter(row -> left.merge(plain(row), -1, Integer::sum) < 0)
        .collect(Collectors.toCollection(ArrayList::new));
  }

  private static String listed(String heading, List<Row> rows) {
    String more = rows.size() > SHOWN_ROWS ? "\n  and " + (rows.size() - SHOWN_ROWS) + " more" : "";
    return rows.isEmpty()
        ? ""
        : "\n"
            + heading
            + ":"
            + rows.stream().limit(SHOWN_ROWS).map(row -> "\n  " + textOf(row)).collect(joining())
            + more;
  }

  private static boolean agree(@Nullable Object one, @Nullable Object other) {
    if (Objects.equals(plain(one), plain(other))) {
      return true;
    }
    if (one instanceof Number a && other instanceof Number b) {
      boolean floating =
          Stream.of(a, b).anyMatch(each -> each instanceof Double || each instanceof Float);
      double size = Math.min(Math.abs(a.doubleValue()), Math.abs(b.doubleValue()));
      return floating
          && Math.abs(a.doubleValue() - b.doubleValue())
              < size * Math.pow(10, -DOUBLE_DIGITS.getPrecision());
    }
    return asJava(one) instanceof List<?> these
        && asJava(other) instanceof List<?> those
        && these.size() == those.size()
        && IntStream.range(0, these.size()).allMatch(i -> agree(these.get(i), those.get(i)));
  }

  /** A form in which 3 equals 3L and 3.0, and an array equals a list. */
  private static @Nullable Object plain(@Nullable Object value) {
    if (value instanceof Double || value instanceof Float) {
      double number = ((Number) value).doubleValue();
      if (!Double.isFinite(number)) {
        return number;
      }
      BigDecimal exact = new BigDecimal(value.toString());
      return (number == Math.rint(number) ? exact : exact.round(DOUBLE_DIGITS))
          .stripTrailingZeros();
    } else if (value instanceof Number) {
      return new BigDecimal(value.toString()).stripTrailingZeros();
    } else if (value instanceof Map<?, ?> map) {
      Map<@Nullable Object, @Nullable Object> entries = new HashMap<>();
      map.forEach((key, each) -> entries.put(plain(key), plain(each)));
      return entries;
    } else if (value instanceof Set<?> set) {
      return set.stream().map(Comparison::plain).collect(toSet());
    }
    Object unwrapped = asJava(value);
    return unwrapped instanceof Collection<?> items && !(unwrapped instanceof Set<?>)
        ? items.stream().map(Comparison::plain).toList()
        : unwrapped instanceof Map<?, ?> ? plain(unwrapped) : value;
  }

  private static @Nullable Object asJava(@Nullable Object value) {
    if (value instanceof Row row) {
      return IntStream.range(0, row.size()).mapToObj(i -> asJava(row.get(i))).toList();
    } else if (value instanceof scala.collection.Seq<?> items) {
      return CollectionConverters.asJava(items).stream().map(Comparison::asJava).toList();
    } else if (value instanceof scala.collection.Map<?, ?> map) {
      return CollectionConverters.asJava(map);
    } else if (value instanceof Tuple2<?, ?> pair) {
      return Arrays.asList(pair._1(), pair._2());
    }
    return value != null && value.getClass().isArray() ? ValueText.elementsOf(value) : value;
  }

  private static String textOf(@Nullable Object value) {
    return ValueText.of(
        value instanceof String ? "\"" + value + "\"" : asJava(value),
        SHOWN_CHARS,
        Redactor.PROCESS::redact);
  }
}
