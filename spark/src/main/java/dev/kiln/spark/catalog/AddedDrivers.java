package dev.kiln.spark.catalog;

import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Iterator;
import java.util.Optional;
import java.util.Properties;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.spark.SparkContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Stands for the JDBC drivers in libraries that were added to a running JVM. {@code DriverManager}
 * looks for drivers only once, and keeps from Spark those that Spark's own class loader can't see.
 */
public final class AddedDrivers extends UrlDriver {
  private static final int MAX_BROKEN = 100;
  private static final AtomicBoolean REGISTERED = new AtomicBoolean();

  public static void register() {
    if (!REGISTERED.getAndSet(true)) {
      try {
        // Those that the JVM started with come first, and so keep their own URLs.
        DriverManager.getDrivers();
        DriverManager.registerDriver(new AddedDrivers());
      } catch (SQLException e) {
        throw new IllegalStateException(e);
      }
    }
  }

  @Override
  public @Nullable Connection connect(String url, Properties settings) throws SQLException {
    Optional<Driver> driver = driverFor(url);
    return driver.isPresent() ? driver.get().connect(url, settings) : null;
  }

  @Override
  public boolean acceptsURL(String url) throws SQLException {
    return driverFor(url).isPresent();
  }

  private static Optional<Driver> driverFor(String url) throws SQLException {
    Iterator<Driver> drivers = ServiceLoader.load(Driver.class).iterator();
    for (int broken = 0; broken < MAX_BROKEN; ) {
      try {
        if (!drivers.hasNext()) {
          break;
        }
        Driver driver = drivers.next();
        // DriverManager has tried the others, and a second try would be a second failed login.
        if (driver.acceptsURL(url) && !isShipped(driver)) {
          return Optional.of(driver);
        }
      } catch (ServiceConfigurationError | LinkageError e) {
        LoggerFactory.getLogger(AddedDrivers.class).warn("A JDBC driver can't be loaded", e);
        broken++;
      }
    }
    return Optional.empty();
  }

  private static boolean isShipped(Driver driver) {
    return driver.getClass().getClassLoader().equals(SparkContext.class.getClassLoader());
  }
}
