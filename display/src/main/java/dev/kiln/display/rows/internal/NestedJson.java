package dev.kiln.display.rows.internal;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.kiln.display.json.JsonForms;
import java.io.Serializable;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.ToPrettyString;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.Option;

/** Writes a struct, array or map as JSON whose leaves are written as a table shows them. */
record NestedJson(String timeZone) implements Serializable {
  JsonNode of(@Nullable Object value, DataType type) {
    JsonNodeFactory json = JsonNodeFactory.instance;
    if (value instanceof InternalRow row && type instanceof StructType struct) {
      ObjectNode fields = json.objectNode();
      for (int i = 0; i < struct.size(); i++) {
        StructField field = struct.apply(i);
        String name = fields.has(field.name()) ? field.name() + " (" + (i + 1) + ")" : field.name();
        fields.set(name, of(row.get(i, field.dataType()), field.dataType()));
      }
      return fields;
    }
    if (value instanceof ArrayData items && type instanceof ArrayType array) {
      ArrayNode elements = json.arrayNode();
      for (int i = 0; i < items.numElements(); i++) {
        elements.add(of(items.get(i, array.elementType()), array.elementType()));
      }
      return elements;
    }
    if (value instanceof MapData entries && type instanceof MapType map) {
      ObjectNode fields = json.objectNode();
      for (int i = 0; i < entries.numElements(); i++) {
        String key = text(entries.keyArray().get(i, map.keyType()), map.keyType());
        fields.set(key, of(entries.valueArray().get(i, map.valueType()), map.valueType()));
      }
      return fields;
    }
    return value == null
        ? json.nullNode()
        : JsonForms.leaf(
            text(value, type), type instanceof NumericType || type instanceof BooleanType);
  }

  private String text(Object value, DataType type) {
    return new ToPrettyString(new Literal(value, type), Option.apply(timeZone))
        .eval(null)
        .toString();
  }
}
