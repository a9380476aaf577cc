package dev.kiln.spark.jdbc.internal;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDate;
import org.jspecify.annotations.Nullable;

/**
 * A SQLite column can hold a value of any type, and the driver would read 1.5 as 1 and 'n/a' as 0.
 */
final class SqliteValues {
  private SqliteValues() {}

  /** A connection whose results refuse a value that doesn't fit. */
  static Connection checking(Connection connection) {
    return (Connection) wrapped(connection, Connection.class);
  }

  private static Object wrapped(Object target, Class<?> type) {
    return Proxy.newProxyInstance(
        SqliteValues.class.getClassLoader(),
        new Class<?>[] {type},
        (proxy, method, arguments) -> call(target, method, arguments));
  }

  private static @Nullable Object call(Object target, Method method, Object @Nullable [] arguments)
      throws Throwable {
    if (target instanceof ResultSet row
        && arguments != null
        && arguments[0] instanceof Integer column) {
      switch (method.getName()) {
        case "getLong", "getDouble" ->
            requireNumber(row, column, method.getName().equals("getLong"));
        case "getDate" -> {
          // As SQLite's own date() writes it. The driver wants a time of day too.
          if (row.getObject(column) instanceof String text
              && text.matches("\\d{4}-\\d\\d-\\d\\d")) {
            return java.sql.Date.valueOf(LocalDate.parse(text));
          }
        }
        default -> {}
      }
    }
    try {
      Object result = method.invoke(target, arguments);
      boolean leadsToValues =
          Statement.class.isAssignableFrom(method.getReturnType())
              || method.getName().equals("executeQuery");
      return leadsToValues && result != null ? wrapped(result, method.getReturnType()) : result;
    } catch (InvocationTargetException e) {
      throw requireNonNull(e.getCause());
    }
  }

  private static void requireNumber(ResultSet row, int column, boolean whole) throws SQLException {
    Object value = row.getObject(column);
    if (value != null && (!(value instanceof Number) || (whole && value instanceof Double))) {
      throw new SQLException(
          "The column %s holds '%s', which is no %s. Give it another type with the option customSchema, such as \"%1$s STRING\"."
              .formatted(
                  row.getMetaData().getColumnLabel(column), value, whole ? "integer" : "number"));
    }
  }
}
