package dev.kiln.spark.sheets;

import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;

/** What the user asks of some files. */
public record Request(String format, ReadOptions options, StructType schema, StructType hints)
    implements Serializable {
  public static Request of(String format, ReadOptions options) {
    Function<String, StructType> fields =
        name ->
            options
                .get(name)
                .map(StructType::fromDDL)
                .map(StructType::asNullable)
                .orElseGet(StructType::new);
    if (options.get("schema").isPresent() && options.get("schemaHints").isPresent()) {
      throw new IllegalArgumentException(
          "schemaHints are for an inferred schema. Give them or schema.");
    }
    return new Request(format, options, fields.apply("schema"), fields.apply("schemaHints"));
  }

  public boolean infersTypes() {
    return schema.isEmpty() && options.flag("inferColumnTypes").orElse(true);
  }

  /** The types that the schema or the hints name, by name in any letter case. */
  public Map<String, DataType> types() {
    Map<String, DataType> types = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    Stream.of(schema, hints)
        .flatMap(fields -> Arrays.stream(fields.fields()))
        .forEach(field -> types.put(field.name(), field.dataType()));
    return types;
  }

  List<String> schemaNames() {
    String rescued = options.get("rescuedDataColumn").orElse("_rescued_data");
    return Arrays.stream(schema.fieldNames())
        .filter(name -> !name.equalsIgnoreCase(rescued))
        .toList();
  }
}
