package dev.kiln.display.rows;

import java.io.Serializable;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;

/**
 * A column of a table that is shown.
 *
 * @param type its SQL or Java type; empty while only nulls have been seen
 */
public record Heading(String name, String type, Kind kind) implements Serializable {
  /** How values are aligned, sorted and charted. */
  public enum Kind {
    TEXT,
    NUMBER,
    TIME,
    NESTED
  }

  public static Heading of(StructField field) {
    DataType type = field.dataType();
    Kind kind = Kind.TEXT;
    if (type instanceof NumericType) {
      kind = Kind.NUMBER;
    } else if (type instanceof DateType
        || type instanceof TimestampType
        || type instanceof TimestampNTZType) {
      kind = Kind.TIME;
    } else if (type instanceof StructType || type instanceof ArrayType || type instanceof MapType) {
      kind = Kind.NESTED;
    }
    return new Heading(field.name(), type.simpleString(), kind);
  }

  /** The heading for values that have been seen under this one or the other. */
  public Heading merge(Heading other) {
    if (type.isEmpty() || other.type.isEmpty() || equals(other)) {
      return type.isEmpty() ? other : this;
    }
    return new Heading(name, "Object", kind == other.kind ? kind : Kind.TEXT);
  }
}
