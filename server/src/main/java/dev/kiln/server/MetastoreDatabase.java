package dev.kiln.server;

import dev.kiln.home.Home;
import dev.kiln.home.Installation;
import dev.kiln.home.ServiceFiles;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.derby.drda.NetworkServerControl;

/** The Derby database behind the Hive metastore, on loopback, with a new password at each start. */
record MetastoreDatabase(ServiceFiles.Address address) {
  private static final String USER = ServiceFiles.Address.USER;
  private static final Duration START_DEADLINE = Duration.ofMinutes(1);

  static MetastoreDatabase start(Home home, Installation installation) throws Exception {
    Path database = home.catalog().resolve("metastore");
    if (!Files.exists(database)) {
      copyWhole(installation.shared("metastore"), database);
    }
    String password = UUID.randomUUID().toString();
    System.setProperty("derby.system.home", home.catalog().toString());
    System.setProperty("derby.stream.error.file", home.logs().resolve("derby.log").toString());
    System.setProperty("derby.connection.requireAuthentication", "true");
    System.setProperty("derby.authentication.provider", "BUILTIN");
    System.setProperty("derby.user." + USER, password);
    // Two kernels that change one table can deadlock; Hive retries once Derby has noticed.
    System.setProperty("derby.locks.deadlockTimeout", "2");
    DriverManager.getConnection("jdbc:derby:metastore", USER, password).close();

    int port = freePort();
    NetworkServerControl server =
        new NetworkServerControl(
            InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), port, USER, password);
    server.start(null);
    awaitListening(server);
    return new MetastoreDatabase(
        new ServiceFiles.Address(ProcessHandle.current().pid(), port, password));
  }

  void stop() throws SQLException {
    try {
      DriverManager.getConnection("jdbc:derby:;shutdown=true", USER, address.password()).close();
    } catch (SQLException e) {
      // Derby reports a clean shutdown as this exception.
      if (!"XJ015".equals(e.getSQLState())) {
        throw e;
      }
    }
  }

  private static void awaitListening(NetworkServerControl server) throws Exception {
    Instant deadline = Instant.now().plus(START_DEADLINE);
    while (true) {
      try {
        server.ping();
        return;
      } catch (Exception e) {
        if (Instant.now().isAfter(deadline)) {
          throw e;
        }
        Thread.sleep(20);
      }
    }
  }

  private static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  /** Copies under another name first, so that a crash leaves no half of a database. */
  private static void copyWhole(Path template, Path database) throws IOException {
    Path partial = database.resolveSibling("metastore.partial");
    try (Stream<Path> files = Files.walk(template)) {
      for (Path file : files.toList()) {
        Path copy = partial.resolve(template.relativize(file).toString());
        if (Files.isDirectory(file)) {
          Files.createDirectories(copy);
        } else {
          Files.write(copy, Files.readAllBytes(file));
        }
      }
    }
    Files.move(partial, database, StandardCopyOption.ATOMIC_MOVE);
  }
}
