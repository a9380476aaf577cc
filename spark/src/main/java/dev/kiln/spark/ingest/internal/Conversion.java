package dev.kiln.spark.ingest.internal;

import static java.util.Objects.requireNonNullElse;
import static org.apache.spark.sql.functions.from_json;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.to_json;
import static org.apache.spark.sql.functions.try_parse_json;
import static org.apache.spark.sql.functions.try_to_timestamp;
import static org.apache.spark.sql.functions.udf;
import static org.apache.spark.sql.functions.when;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.expressions.UserDefinedFunction;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * A file's column in the type that is wanted.
 *
 * @param value null where it doesn't fit at all
 * @param loses whether anything of the file's value is missing from it
 */
record Conversion(Column value, Column loses) {
  private static final JsonFactory JSON = new JsonFactory();
  private static final Map<String, String> EXACT_TIMES =
      Map.of(
          "timestampFormat",
          "yyyy-MM-dd'T'HH:mm:ss.SSSSSSXXXXX",
          "timestampNTZFormat",
          "yyyy-MM-dd'T'HH:mm:ss.SSSSSS");
  private static final String DAY = "^\\s*[+-]?\\d{4,}-\\d\\d?-\\d\\d?";

  /** Takes the reader's options, for their formats of dates. */
  static Conversion of(Column raw, DataType from, DataType to, Map<String, String> options) {
    if (from.sameType(to)) {
      return new Conversion(raw, lit(false));
    }
    if (isNested(to) || isNested(from)) {
      // Through JSON, since a cast would match the fields of structs by position.
      Column json = isNested(from) ? to_json(raw, EXACT_TIMES) : raw.cast("string");
      if (!isNested(to)) {
        return of(json, DataTypes.StringType, to, options);
      }
      return nested(json, to, isNested(from) ? Map.of() : options);
    }
    if (from.equals(DataTypes.StringType)) {
      Column value = parsed(raw, to, options);
      Column rounded =
          to instanceof DecimalType
              ? raw.try_cast("double").notEqual(value.cast("double"))
              : lit(false);
      return new Conversion(value, raw.isNotNull().and(value.isNull().or(rounded)));
    }
    Column value = raw.try_cast(to);
    return new Conversion(value, value.try_cast(from).eqNullSafe(raw).unary_$bang());
  }

  private static Column parsed(Column text, DataType to, Map<String, String> options) {
    String format =
        options.get(
            Map.of(
                    "date",
                    "dateFormat",
                    "timestamp",
                    "timestampFormat",
                    "timestamp_ntz",
                    "timestampNTZFormat")
                .getOrDefault(to.typeName(), ""));
    if (format != null) {
      return try_to_timestamp(text, lit(format)).cast(to);
    }
    // A cast takes a year for a day, and passes over whatever follows a date.
    return switch (to.typeName()) {
      case "date" -> when(text.rlike(DAY + "([ T]00:00(:00(\\.0+)?)?Z?)?\\s*$"), text.try_cast(to));
      case "timestamp", "timestamp_ntz" -> when(text.rlike(DAY), text.try_cast(to));
      case "variant" -> try_parse_json(text);
      default -> text.try_cast(to);
    };
  }

  private static Conversion nested(Column json, DataType to, Map<String, String> options) {
    Map<String, String> formats = new HashMap<>(options);
    formats
        .keySet()
        .removeIf(key -> !key.toLowerCase(Locale.ROOT).matches(".*format|timezone|allow.*"));
    Column value = from_json(json, to, formats);
    UserDefinedFunction count =
        udf((UDF1<String, Integer>) Conversion::countValues, DataTypes.IntegerType);
    return new Conversion(value, count.apply(json).notEqual(count.apply(to_json(value))));
  }

  /** How many plain values other than null some JSON holds. Text that is no JSON is one. */
  private static int countValues(@Nullable String json) {
    int count = 0;
    try (JsonParser parser = JSON.createParser(requireNonNullElse(json, ""))) {
      for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
        count += token.isScalarValue() && token != JsonToken.VALUE_NULL ? 1 : 0;
      }
      return count;
    } catch (IOException e) {
      return count + 1;
    }
  }

  private static boolean isNested(DataType type) {
    return type instanceof StructType || type instanceof ArrayType || type instanceof MapType;
  }
}
