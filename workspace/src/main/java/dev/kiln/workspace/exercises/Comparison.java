package dev.kiln.workspace.exercises;

import static dev.kiln.workspace.exercises.Values.agree;
import static dev.kiln.workspace.exercises.Values.asJava;
import static dev.kiln.workspace.exercises.Values.plain;
import static java.util.stream.Collectors.joining;

import dev.kiln.display.rows.internal.DatasetText;
import dev.kiln.home.Redactor;
import dev.kiln.kernel.output.ValueText;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/** How an exercise's answer differs from the expected one, in a learner's terms. */
final class Comparison {
  private static final int MAX_ROWS = 100_000;
  private static final int SHOWN_ROWS = 5;
  private static final int SHOWN_CHARS = 300;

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
    pairOffNearMisses(missing, extra);
    if (missing.isEmpty() && extra.isEmpty()) {
      return wrongOrder(found, wanted, sortedBy);
    }
    return Optional.of(
        "Expected %d rows of %s, and got %d."
                .formatted(wanted.size(), textOf(expected.columns()), found.size())
            + listed("Missing", missing)
            + listed("Not expected", extra)
            + (missing.isEmpty() || extra.isEmpty() ? "" : wrongTypes(actual, expected)));
  }

  private static void pairOffNearMisses(List<Row> missing, List<Row> extra) {
    if (missing.size() <= MAX_NEAR_MISSES && extra.size() <= MAX_NEAR_MISSES) {
      missing.removeIf(
          row ->
              extra.stream()
                  .filter(other -> agree(row, other))
                  .findFirst()
                  .map(extra::remove)
                  .isPresent());
    }
  }

  private static String wrongTypes(Dataset<Row> actual, Dataset<Row> expected) {
    String found = actual.schema().simpleString();
    String wanted = expected.schema().simpleString();
    // Numbers compare by value, so their types are never the reason.
    UnaryOperator<String> kinds =
        types ->
            types
                .toLowerCase(Locale.ROOT)
                .replaceAll(
                    "(?<=[:<,])((tiny|small|big)?int|float|double|decimal\\([\\d,]+\\))(?=[,>])",
                    "number");
    return kinds.apply(found).equals(kinds.apply(wanted))
        ? ""
        : "\nExpected the types " + wanted + ", and got " + found + ".";
  }

  private static Optional<String> wrongOrder(
      List<Row> found, List<Row> wanted, List<Integer> sortedBy) {
    return IntStream.range(0, wanted.size())
        .filter(
            i ->
                !sortedBy.stream()
                    .allMatch(key -> agree(wanted.get(i).get(key), found.get(i).get(key))))
        .mapToObj(
            i ->
                "The rows are right, but their order isn't. Row %d should be %s, and is %s."
                    .formatted(i + 1, textOf(wanted.get(i)), textOf(found.get(i))))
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

  private static String textOf(@Nullable Object value) {
    return ValueText.of(
        value instanceof String ? "\"" + value + "\"" : asJava(value),
        SHOWN_CHARS,
        Redactor.PROCESS::redact);
  }
}
