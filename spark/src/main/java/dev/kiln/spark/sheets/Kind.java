package dev.kiln.spark.sheets;

import java.util.Optional;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.NumericType;

/** What a text may stand for. */
enum Kind {
  NUMBER("number", "decimalSeparator => '.' or ','"),
  TIME("date", "a dateFormat or timestampFormat, such as 'd/M/yyyy'"),
  BOOLEAN("boolean", "");

  final String noun;

  /** What says how such values are written. */
  final String option;

  Kind(String noun, String option) {
    this.noun = noun;
    this.option = option;
  }

  static Optional<Kind> of(DataType type) {
    return type instanceof NumericType
        ? Optional.of(NUMBER)
        : Optional.of(TIME).filter(kind -> type.typeName().matches("date|timestamp.*"));
  }
}
