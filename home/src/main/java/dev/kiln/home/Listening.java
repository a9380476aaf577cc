package dev.kiln.home;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import org.jspecify.annotations.Nullable;

/** Where one of Kiln's servers listens. */
public record Listening(String host) {
  public static final String LOOPBACK = "127.0.0.1";

  private static final int PORTS_TRIED = 100;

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
    for (int port = usual; wanted == null && port < usual + PORTS_TRIED; port++) {
      try {
        return requireFree(port);
      } catch (BindException e) {
        // The next one, then.
      }
    }
    return requireFree(requireNonNullElse(wanted, usual));
  }

  /** Fails unless a server could listen on the port. For 0, returns one where it could. */
  public int requireFree(int port) throws IOException {
    try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getByName(host))) {
      return socket.getLocalPort();
    } catch (BindException e) {
      throw new BindException(
          "Port %d on %s is in use, or can't be opened (%s). Choose another with --port."
              .formatted(port, host, e.getMessage()));
    }
  }

  public static int freeLoopbackPort() throws IOException {
    return new Listening(LOOPBACK).requireFree(0);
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
