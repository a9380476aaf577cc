package dev.kiln.spark.catalog;

import dev.kiln.home.Home;
import dev.kiln.home.Installation;
import dev.kiln.home.ServiceClient;
import dev.kiln.home.ServiceFiles;
import java.io.IOException;
import java.net.URL;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Properties;
import org.apache.derby.client.ClientAutoloadedDriver;
import org.jspecify.annotations.Nullable;

/**
 * Connects to the metastore database in the home's service, starting that first if need be. So a
 * kernel outlives the service's death, and no password stands in Spark's settings.
 */
public final class MetastoreDriver extends UrlDriver {
  static final String URL = "jdbc:kiln:metastore";

  private static final ServiceClient SERVICE =
      new ServiceClient(Home.fromEnvironment(), Installation.current());

  static {
    try {
      DriverManager.registerDriver(new MetastoreDriver());
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public @Nullable Connection connect(String url, Properties ignored) throws SQLException {
    if (!acceptsURL(url)) {
      return null;
    }
    try {
      ServiceFiles.Address address = SERVICE.address();
      Properties login = new Properties();
      login.setProperty("user", ServiceFiles.Address.USER);
      login.setProperty("password", address.password());
      // Attributes travel in the first message, which the service checks before Derby sees it.
      login.setProperty("gate", address.password());
      return new ClientAutoloadedDriver()
          .connect("jdbc:derby://127.0.0.1:" + address.port() + "/metastore", login);
    } catch (IOException e) {
      throw new SQLException(e.getMessage(), "08001", e);
    }
  }

  @Override
  public boolean acceptsURL(String url) {
    return url.equals(URL);
  }
}
