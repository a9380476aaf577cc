package dev.kiln.spark.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kiln.home.ServiceFiles;
import dev.kiln.spark.log.KernelLog;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import javax.jdo.JDOHelper;
import javax.jdo.PersistenceManager;
import javax.jdo.PersistenceManagerFactory;
import org.apache.hadoop.hive.metastore.model.MDatabase;

/**
 * Creates all of the Hive metastore's tables at once, from Hive's own mapping. Left to create them
 * as it needs them, Hive is slow to start, and two kernels race.
 */
public final class MetastoreSchema {
  private static final Pattern MAPPED_CLASS =
      Pattern.compile("<class name=\"(\\w+)\"(?![^>]*embedded-only=\"true\")");

  private MetastoreSchema() {}

  /** Run by the build: makes the empty Derby database that each new home starts from. */
  public static void main(String[] args) throws Exception {
    Path template = Path.of(args[0]);
    if (Files.exists(template)) {
      return;
    }
    Path work = Files.createTempDirectory(Path.of(args[1]), "metastore");
    KernelLog.sendTo(work.resolve("build.log"));
    System.setProperty("derby.stream.error.file", work.resolve("derby.log").toString());
    String url = "jdbc:derby:" + work.resolve("database");
    create(
        url + ";create=true",
        "org.apache.derby.jdbc.EmbeddedDriver",
        ServiceFiles.Address.USER,
        "unused");
    try {
      DriverManager.getConnection(url + ";shutdown=true").close();
    } catch (SQLException e) {
      // Derby reports a clean shutdown as this exception.
      if (!"08006".equals(e.getSQLState())) {
        throw e;
      }
    }
    // Derby opens this file with a comment that names the folder where it was built.
    Path properties = work.resolve("database/service.properties");
    Files.writeString(properties, Files.readString(properties).replaceFirst("^#/.*\\R", ""));
    Files.createDirectories(template.getParent());
    Files.move(work.resolve("database"), template);
  }

  /** Creates the tables in the user's own database, unless it has them. */
  static void ensure(String url, String driver, String user, String password) throws IOException {
    try (Connection connection = DriverManager.getConnection(url, user, password);
        ResultSet tables =
            connection
                .getMetaData()
                .getTables(
                    connection.getCatalog(), connection.getSchema(), "SEQUENCE_TABLE", null)) {
      if (tables.next()) {
        return;
      }
    } catch (SQLException e) {
      throw new IOException("The metastore database that hive-site.xml names can't be used.", e);
    }
    create(url, driver, user, password);
  }

  @SuppressWarnings("BanJNDI") // The factory is made from properties; nothing is looked up.
  private static void create(String url, String driver, String user, String password)
      throws IOException {
    PersistenceManagerFactory factory =
        JDOHelper.getPersistenceManagerFactory(
            Map.of(
                "javax.jdo.PersistenceManagerFactoryClass",
                    "org.datanucleus.api.jdo.JDOPersistenceManagerFactory",
                "javax.jdo.option.ConnectionURL", url,
                "javax.jdo.option.ConnectionDriverName", driver,
                "javax.jdo.option.ConnectionUserName", user,
                "javax.jdo.option.ConnectionPassword", password,
                "datanucleus.connectionPoolingType", "None",
                "datanucleus.schema.autoCreateAll", "true",
                // As HiveConf sets them; they decide the names of tables and columns.
                "datanucleus.identifierFactory", "datanucleus1",
                "datanucleus.rdbms.useLegacyNativeValueStrategy", "true"));
    PersistenceManager manager = factory.getPersistenceManager();
    try (InputStream mapping = MDatabase.class.getResourceAsStream("/package.jdo")) {
      for (MatchResult mapped :
          MAPPED_CLASS.matcher(new String(mapping.readAllBytes(), UTF_8)).results().toList()) {
        manager.getExtent(Class.forName(MDatabase.class.getPackageName() + "." + mapped.group(1)));
      }
      // The table of id sequences comes with the first row, and so marks a finished schema.
      manager.deletePersistent(
          manager.makePersistent(new MDatabase("first", "", "", new HashMap<>())));
    } catch (ClassNotFoundException e) {
      throw new IOException("Hive's mapping names a class that is missing", e);
    } finally {
      manager.close();
      factory.close();
    }
  }
}
