package dev.kiln.home;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Properties;

/**
 * The files through which a home's service and its clients find each other.
 *
 * <ul>
 *   <li>The service holds {@link #serviceLock} for as long as it lives.
 *   <li>Each client holds {@link #clientsLock}, shared. The service ends when it can take it alone.
 *   <li>{@link #address} exists once the service is ready.
 * </ul>
 */
public record ServiceFiles(Home home) {
  /** Where the metastore's database listens on loopback, and its password. */
  public record Address(long pid, int port, String password) {
    public static final String USER = "APP";

    @Override
    public String toString() {
      return "port " + port;
    }
  }

  public Path serviceLock() {
    return home.run().resolve("service.lock");
  }

  public Path clientsLock() {
    return home.run().resolve("clients.lock");
  }

  Path startLock() {
    return home.run().resolve("start.lock");
  }

  public Path address() {
    return home.run().resolve("service.properties");
  }

  public Path log() {
    return home.logs().resolve("service.log");
  }

  public void publish(Address address) throws IOException {
    String text =
        "pid="
            + address.pid()
            + "\nport="
            + address.port()
            + "\npassword="
            + address.password()
            + "\n";
    AtomicFiles.writePrivate(address(), text.getBytes(UTF_8));
  }

  Optional<Address> published() throws IOException {
    Properties fields = new Properties();
    try (Reader reader = Files.newBufferedReader(address())) {
      fields.load(reader);
    } catch (NoSuchFileException e) {
      return Optional.empty();
    }
    return Optional.of(
        new Address(
            Long.parseLong(fields.getProperty("pid")),
            Integer.parseInt(fields.getProperty("port")),
            fields.getProperty("password")));
  }
}
