package dev.kiln.runner;

import dev.kiln.home.Home;
import dev.kiln.home.Installation;
import dev.kiln.home.ServiceClient;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;

/** An empty home that is deleted on closing, with its service. */
final class ThrowawayHome implements Closeable {
  private final Home home = new Home(Files.createTempDirectory("kiln-home-")).open();

  ThrowawayHome() throws IOException {}

  Home home() {
    return home;
  }

  @Override
  public void close() throws IOException {
    new ServiceClient(home, Installation.current()).kill();
    org.apache.commons.io.FileUtils.deleteDirectory(home.root().toFile());
  }
}
