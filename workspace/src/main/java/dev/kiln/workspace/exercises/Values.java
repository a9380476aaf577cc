package dev.kiln.workspace.exercises;

import static java.util.stream.Collectors.toSet;

import dev.kiln.kernel.output.ValueText;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;
import scala.jdk.javaapi.CollectionConverters;

/** When two answers count as the same. */
final class Values {
  /** Sums of doubles differ in their last digits with the order of adding. */
  private static final MathContext DOUBLE_DIGITS = new MathContext(11);

  private Values() {}

  static boolean agree(@Nullable Object one, @Nullable Object other) {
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
  static @Nullable Object plain(@Nullable Object value) {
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
      return set.stream().map(Values::plain).collect(toSet());
    }
    Object unwrapped = asJava(value);
    return unwrapped instanceof Collection<?> items && !(unwrapped instanceof Set<?>)
        ? items.stream().map(Values::plain).toList()
        : unwrapped instanceof Map<?, ?> ? plain(unwrapped) : value;
  }

  /** Rows, tuples, arrays and Scala's collections as Java's own. */
  static @Nullable Object asJava(@Nullable Object value) {
    if (value instanceof Row row) {
      return IntStream.range(0, row.size()).mapToObj(i -> asJava(row.get(i))).toList();
    } else if (value instanceof scala.collection.Seq<?> items) {
      return CollectionConverters.asJava(items).stream().map(Values::asJava).toList();
    } else if (value instanceof scala.collection.Map<?, ?> map) {
      return CollectionConverters.asJava(map);
    } else if (value instanceof Tuple2<?, ?> pair) {
      return Arrays.asList(pair._1(), pair._2());
    }
    return value != null && value.getClass().isArray() ? ValueText.elementsOf(value) : value;
  }
}
