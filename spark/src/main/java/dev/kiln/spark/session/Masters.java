package dev.kiln.spark.session;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;

/** What {@code spark.master} names. */
public final class Masters {
  private static final Duration DEADLINE = Duration.ofSeconds(5);

  private Masters() {}

  /** Whether tasks run in the kernel's own JVM. */
  public static boolean isLocal(String master) {
    return master.matches("local(\\[.*])?");
  }

  /**
   * This machine's address as a standalone master sees it. Fails at once where Spark would retry
   * for a minute and then give no reason.
   */
  public static String addressFacing(String master) throws IOException {
    IOException failure =
        new IOException(
            "The master " + master + " can't be reached. Start it, or change spark.master.");
    for (String each : master.substring("spark://".length()).split(",", -1)) {
      try (Socket socket = new Socket()) {
        URI uri = URI.create("spark://" + each);
        socket.connect(
            new InetSocketAddress(uri.getHost(), uri.getPort()), (int) DEADLINE.toMillis());
        return socket.getLocalAddress().getHostAddress();
      } catch (IOException | IllegalArgumentException e) {
        failure = new IOException(failure.getMessage(), e);
      }
    }
    throw failure;
  }
}
