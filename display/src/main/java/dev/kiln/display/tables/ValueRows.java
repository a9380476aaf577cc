package dev.kiln.display.tables;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.kiln.display.json.JsonForms;
import dev.kiln.display.rows.Heading;
import dev.kiln.display.rows.Page;
import dev.kiln.kernel.output.ValueText;
import java.lang.invoke.MethodType;
import java.lang.reflect.RecordComponent;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;
import scala.jdk.javaapi.CollectionConverters;

/** Writes a Java value as a table row. It runs in tasks too. */
public final class ValueRows {
  private static final int MAX_VALUE_CHARS = 2_000_000;
  private static final int MAX_DEPTH = 10;

  private record Part(String name, @Nullable Object value) {}

  private ValueRows() {}

  public static Page.TextRow of(@Nullable Object item) {
    List<Part> parts = partsOf(item).orElseGet(() -> List.of(new Part("value", item)));
    List<Heading> headings = new ArrayList<>();
    List<@Nullable String> values = new ArrayList<>();
    Map<Integer, String> nested = new HashMap<>();
    for (Part part : parts) {
      Heading heading =
          part.value() == null
              ? new Heading(part.name(), "", Heading.Kind.TEXT)
              : heading(part.name(), part.value().getClass());
      String text = text(part.value());
      if (heading.kind() == Heading.Kind.NESTED && Page.isExpandable(text)) {
        nested.put(values.size(), tree(part.value(), MAX_DEPTH).toString());
      }
      headings.add(heading);
      values.add(text);
    }
    return new Page.TextRow(headings, values, nested, false);
  }

  public static Heading heading(String name, Class<?> declared) {
    Class<?> type = MethodType.methodType(declared).wrap().returnType();
    for (Class<?> container : List.of(List.class, Set.class, Map.class, Row.class)) {
      if (container.isAssignableFrom(type)) {
        return new Heading(name, container.getSimpleName(), Heading.Kind.NESTED);
      }
    }
    Heading.Kind kind =
        Number.class.isAssignableFrom(type) ? Heading.Kind.NUMBER : Heading.Kind.TEXT;
    if (type.isRecord() || (type.isArray() && !type.equals(byte[].class))) {
      kind = Heading.Kind.NESTED;
    }
    return new Heading(
        name, type.getSimpleName(), type.equals(LocalDate.class) ? Heading.Kind.TIME : kind);
  }

  private static Optional<List<Part>> partsOf(@Nullable Object item) {
    if (item instanceof Row row) {
      return parts(
          row.size(),
          i ->
              new Part(
                  row.schema() == null ? "_" + (i + 1) : row.schema().apply(i).name(), row.get(i)));
    }
    if (item instanceof Record record) {
      RecordComponent[] components = record.getClass().getRecordComponents();
      return parts(
          components.length,
          i -> new Part(components[i].getName(), valueOf(components[i], record)));
    }
    if (item instanceof Map.Entry<?, ?> entry) {
      return Optional.of(
          List.of(new Part("key", entry.getKey()), new Part("value", entry.getValue())));
    }
    if (item instanceof Map<?, ?> map) {
      return Optional.of(
          map.entrySet().stream()
              .map(entry -> new Part(String.valueOf(entry.getKey()), entry.getValue()))
              .toList());
    }
    // Scala's tuples and case classes. Its lists and options are products too.
    return item instanceof scala.Product fields
            && fields.productArity() > 0
            && !(item instanceof scala.collection.IterableOnce<?>)
        ? parts(
            fields.productArity(),
            i ->
                new Part(
                    fields.productElementName(i).isEmpty()
                        ? "_" + (i + 1)
                        : fields.productElementName(i),
                    fields.productElement(i)))
        : Optional.empty();
  }

  private static Optional<List<Part>> parts(int count, IntFunction<Part> part) {
    return Optional.of(IntStream.range(0, count).mapToObj(part).toList());
  }

  private static JsonNode tree(@Nullable Object value, int depth) {
    JsonNodeFactory json = JsonNodeFactory.instance;
    Object items =
        value != null && value.getClass().isArray() ? ValueText.elementsOf(value) : value;
    if (depth > 0 && items instanceof Collection<?> elements) {
      return json.arrayNode()
          .addAll(elements.stream().map(element -> tree(element, depth - 1)).toList());
    }
    Optional<List<Part>> parts = depth > 0 ? partsOf(value) : Optional.empty();
    if (parts.isPresent()) {
      ObjectNode fields = json.objectNode();
      parts.get().forEach(part -> fields.set(part.name(), tree(part.value(), depth - 1)));
      return fields;
    }
    return value == null
        ? json.nullNode()
        : JsonForms.leaf(
            requireNonNull(text(value)), value instanceof Number || value instanceof Boolean);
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
