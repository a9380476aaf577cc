package dev.kiln.spark.tasks;

import java.sql.Driver;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;

/**
 * {@code DriverManager} looks for drivers once, at its first use, and so misses jars that come
 * later.
 */
public final class JdbcDrivers {
  private static final int MAX_BROKEN = 100;

  private JdbcDrivers() {}

  /**
   * Has each driver of a loader register itself, and returns a sentence for each one that can't.
   */
  public static List<String> register(ClassLoader loader) {
    List<String> problems = new ArrayList<>();
    Iterator<Driver> drivers = ServiceLoader.load(Driver.class, loader).iterator();
    while (problems.size() < MAX_BROKEN) {
      try {
        if (!drivers.hasNext()) {
          break;
        }
        drivers.next();
      } catch (ServiceConfigurationError | LinkageError e) {
        problems.add("A JDBC driver can't be loaded: " + e.getMessage());
      }
    }
    return problems;
  }
}
