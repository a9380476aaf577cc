package dev.kiln.cli;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where one of Kiln's servers listens. */
public final class Listening {
  public static final String LOOPBACK = "127.0.0.1";

  @Option(
      names = "--host",
      paramLabel = "ADDRESS",
      description =
          "The address to listen on. Default: 127.0.0.1, this machine alone. 0.0.0.0 is every network.")
  public String host = LOOPBACK;

  public static String newToken() {
    return UUID.randomUUID().toString().replace("-", "");
  }

  public boolean isLoopback() throws IOException {
    return InetAddress.getByName(host).isLoopbackAddress();
  }

  /** The address to give to a browser. */
  public String address(boolean tls, int port) throws IOException {
    String name =
        InetAddress.getByName(host).isAnyLocalAddress()
            ? InetAddress.getLocalHost().getHostName()
            : host;
    return (tls ? "https://" : "http://")
        + (name.contains(":") ? "[" + name + "]" : name)
        + ":"
        + port;
  }

  /** The wanted port if it is free, or with none wanted the first free one from {@code usual}. */
  public int choosePort(@Nullable Integer wanted, int usual) throws IOException {
    InetAddress address = InetAddress.getByName(host);
    for (int port = requireNonNullElse(wanted, usual); ; port++) {
      try (ServerSocket socket = new ServerSocket(port, 1, address)) {
        return socket.getLocalPort();
      } catch (BindException e) {
        if (wanted != null || port > usual + 100) {
          throw new IOException(
              "Port "
                  + port
                  + " on "
                  + host
                  + " is in use, or can't be opened. Choose another with --port.",
              e);
        }
      }
    }
  }

  public static int freeLoopbackPort() throws IOException {
    return new Listening().choosePort(0, 0);
  }

  public boolean answersOn(int port) {
    try (Socket socket =
        new Socket(InetAddress.getByName(host).isAnyLocalAddress() ? LOOPBACK : host, port)) {
      return socket.isConnected();
    } catch (IOException e) {
      return false;
    }
  }
}
