package dev.kiln.spark.encoders;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.kiln.spark.encoders.internal.TypeEncoders;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Datasets from values at hand. */
public final class Frames {
  private Frames() {}

  /** A Dataset of records, or of other values of one class. */
  @SuppressWarnings("unchecked")
  public static <T> Dataset<T> of(SparkSession session, Collection<T> values) {
    List<Class<?>> classes =
        values.stream()
            .filter(Objects::nonNull)
            .<Class<?>>map(
                value ->
                    value instanceof Enum<?> constant
                        ? constant.getDeclaringClass()
                        : value.getClass())
            .distinct()
            .toList();
    if (classes.size() != 1) {
      throw new IllegalArgumentException(
          classes.isEmpty()
              ? "toDS can't tell the type of no values. Name it: toDS(list, Type.class)"
              : "toDS needs values of one class, not "
                  + classes.stream().map(Class::getSimpleName).collect(joining(" and ")));
    }
    return session.createDataset(new ArrayList<>(values), TypeEncoders.<T>of(classes.get(0)));
  }

  /** A DataFrame of literal rows. A number is widened to its column's type, as in Java. */
  public static Dataset<Row> of(SparkSession session, String schema, List<Row> rows) {
    StructType type = StructType.fromDDL(schema);
    List<Row> fitted = new ArrayList<>();
    for (Row row : rows) {
      fitted.add((Row) requireNonNull(fit(row, type, "row " + (fitted.size() + 1))));
    }
    return session.createDataFrame(fitted, type);
  }

  private static @Nullable Object fit(@Nullable Object value, DataType type, String where) {
    if (value == null) {
      return null;
    }
    if (type instanceof StructType struct && value instanceof Row row) {
      if (row.size() != struct.size()) {
        throw new IllegalArgumentException(
            where
                + " has "
                + row.size()
                + " values, for "
                + struct.size()
                + " columns: "
                + struct.toDDL());
      }
      return RowFactory.create(
          IntStream.range(0, row.size())
              .mapToObj(
                  i ->
                      fit(
                          row.get(i),
                          struct.apply(i).dataType(),
                          where + ", column " + struct.apply(i).name()))
              .toArray());
    }
    if (type instanceof ArrayType array
        && (value instanceof Collection<?> || value instanceof Object[])) {
      Stream<?> items =
          value instanceof Collection<?> collection
              ? collection.stream()
              : Arrays.stream((Object[]) value);
      return items.map(item -> fit(item, array.elementType(), where)).toArray();
    }
    if (type instanceof MapType map && value instanceof Map<?, ?> entries) {
      Map<Object, Object> fitted = new LinkedHashMap<>();
      entries.forEach(
          (key, item) ->
              fitted.put(fit(key, map.keyType(), where), fit(item, map.valueType(), where)));
      return fitted;
    }
    Optional<?> fitted =
        value instanceof Number number
            ? fitNumber(number, type)
            : Optional.of(value).filter(other -> suits(other, type));
    return fitted.orElseThrow(
        () ->
            new IllegalArgumentException(
                where
                    + " is "
                    + type.sql()
                    + ", and can't hold the "
                    + value.getClass().getSimpleName()
                    + " "
                    + value));
  }

  private static Optional<?> fitNumber(Number number, DataType type) {
    if (type instanceof DoubleType || type instanceof FloatType) {
      return type instanceof DoubleType
          ? Optional.of(number.doubleValue())
          : Optional.of(number.floatValue());
    }
    try {
      BigDecimal exact = new BigDecimal(number.toString());
      if (type instanceof DecimalType decimal) {
        return Optional.of(exact.setScale(decimal.scale(), RoundingMode.HALF_UP))
            .filter(scaled -> scaled.precision() <= decimal.precision());
      }
      return Optional.ofNullable(
          switch (type.typeName()) {
            case "long" -> exact.longValueExact();
            case "integer" -> exact.intValueExact();
            case "short" -> exact.shortValueExact();
            case "byte" -> (Object) exact.byteValueExact();
            default -> null;
          });
    } catch (ArithmeticException | NumberFormatException e) {
      return Optional.empty();
    }
  }

  /** Spark converts what is left, and names a value that it can't; but not for these types. */
  private static boolean suits(Object value, DataType type) {
    return type instanceof BooleanType ? value instanceof Boolean : !(type instanceof NumericType);
  }
}
