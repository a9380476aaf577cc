package dev.kiln.spark.jdbc.internal;

import java.io.Serializable;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.expressions.Expression;
import org.apache.spark.sql.connector.expressions.Literal;
import org.apache.spark.sql.execution.datasources.jdbc.JDBCOptions;
import org.apache.spark.sql.jdbc.JdbcDialect;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DatetimeType;
import org.apache.spark.sql.types.MetadataBuilder;
import scala.Function1;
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

  /**
   * SQLite keeps a time as text or as a number, and would compare that with Spark's own text for
   * it.
   */
  @Override
  public Option<String> compileExpression(Expression expression) {
    return holdsTime(expression) ? Option.empty() : super.compileExpression(expression);
  }

  @Override
  public Function1<Object, Connection> createConnectionFactory(JDBCOptions options) {
    return new CheckedFactory(super.createConnectionFactory(options));
  }

  private record CheckedFactory(Function1<Object, Connection> plain)
      implements Function1<Object, Connection>, Serializable {
    @Override
    public Connection apply(Object partition) {
      return SqliteValues.checking(plain.apply(partition));
    }
  }

  private static boolean holdsTime(Expression expression) {
    return (expression instanceof Literal<?> literal && literal.dataType() instanceof DatetimeType)
        || Arrays.stream(expression.children()).anyMatch(SqliteDialect::holdsTime);
  }

  /** The driver gives no SQL state, by which Spark would know that a table must be created. */
  @Override
  public boolean isObjectNotFoundException(SQLException failure) {
    return String.valueOf(failure.getMessage()).contains("no such table");
  }
}
