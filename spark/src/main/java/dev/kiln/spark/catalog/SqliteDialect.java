package dev.kiln.spark.catalog;

import java.sql.SQLException;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.spark.sql.jdbc.JdbcDialect;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MetadataBuilder;
import scala.Option;

/**
 * SQLite's numbers have 64 bits whatever their column is called. By the driver's JDBC types, Spark
 * would read INTEGER as 32 bits and FLOAT in single precision. Spark finds this as a service.
 */
public final class SqliteDialect extends JdbcDialect {
  private static final long serialVersionUID = 1L;

  @Override
  public boolean canHandle(String url) {
    return url.toLowerCase(Locale.ROOT).startsWith("jdbc:sqlite:");
  }

  /** These are SQLite's own rules for the affinity of a column. */
  @Override
  public Option<DataType> getCatalystType(
      int jdbcType, String name, int size, MetadataBuilder metadata) {
    String declared = name.toUpperCase(Locale.ROOT);
    if (declared.contains("INT")) {
      return Option.apply(DataTypes.LongType);
    }
    return Option.apply(
        Stream.of("REAL", "FLOA", "DOUB").anyMatch(declared::contains)
            ? DataTypes.DoubleType
            : null);
  }

  /** The driver gives no SQL state, by which Spark would know that a table must be created. */
  @Override
  public boolean isObjectNotFoundException(SQLException failure) {
    return String.valueOf(failure.getMessage()).contains("no such table");
  }
}
