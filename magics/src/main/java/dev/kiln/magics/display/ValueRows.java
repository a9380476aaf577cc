package dev.kiln.magics.display;

import dev.kiln.kernel.output.ValueText;
import dev.kiln.spark.rows.Page;
import java.lang.reflect.RecordComponent;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;
import scala.jdk.javaapi.CollectionConverters;

/** Writes a Java value as a table row. It runs in tasks too. */
final class ValueRows {
  private static final List<String> SINGLE = List.of("value");
  private static final int MAX_VALUE_CHARS = 2_000_000;

  private ValueRows() {}

  static Page.TextRow of(@Nullable Object item) {
    if (item instanceof Row row) {
      List<String> names =
          row.schema() != null ? List.of(row.schema().fieldNames()) : numbered(row.size());
      return textRow(names, row::get);
    }
    if (item instanceof Record record) {
      RecordComponent[] components = record.getClass().getRecordComponents();
      return textRow(
          Arrays.stream(components).map(RecordComponent::getName).toList(),
          i -> valueOf(components[i], record));
    }
    if (item instanceof Map.Entry<?, ?> entry) {
      return textRow(List.of("key", "value"), i -> i == 0 ? entry.getKey() : entry.getValue());
    }
    if (item instanceof Map<?, ?> map) {
      Object[] keys = map.keySet().toArray();
      return textRow(Arrays.stream(keys).map(String::valueOf).toList(), i -> map.get(keys[i]));
    }
    if (item instanceof scala.Product tuple
        && item.getClass().getName().startsWith("scala.Tuple")) {
      return textRow(numbered(tuple.productArity()), tuple::productElement);
    }
    return textRow(SINGLE, i -> item);
  }

  private static List<String> numbered(int count) {
    return IntStream.rangeClosed(1, count).mapToObj(i -> "_" + i).toList();
  }

  private static Page.TextRow textRow(List<String> names, IntFunction<@Nullable Object> valueAt) {
    List<@Nullable String> values = new ArrayList<>();
    for (int i = 0; i < names.size(); i++) {
      values.add(text(valueAt.apply(i)));
    }
    return new Page.TextRow(names, values);
  }

  private static @Nullable String text(@Nullable Object value) {
    if (value instanceof BigDecimal decimal) {
      return decimal.toPlainString();
    }
    if (value instanceof byte[] bytes) {
      return "[" + HexFormat.ofDelimiter(" ").withUpperCase().formatHex(bytes) + "]";
    }
    Object plain =
        value instanceof scala.collection.Seq<?> items ? CollectionConverters.asJava(items) : value;
    return plain == null ? null : ValueText.of(plain, MAX_VALUE_CHARS, UnaryOperator.identity());
  }

  private static @Nullable Object valueOf(RecordComponent component, Record record) {
    try {
      var accessor = component.getAccessor();
      accessor.setAccessible(true);
      return accessor.invoke(record);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("The record's " + component.getName() + " can't be read.", e);
    }
  }
}
