package dev.kiln.server;

import dev.kiln.server.internal.DefaultSocketFactory;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.nio.charset.Charset;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import javax.net.ServerSocketFactory;
import org.jspecify.annotations.Nullable;

/**
 * Sockets that let Derby hear only clients whose first message holds the password.
 *
 * <p>Derby's own log-in comes too late. Before it, any local user could turn on tracing into a
 * folder of their choice, or open a database of their own making, whose procedures then run as this
 * user.
 */
final class GuardedSockets extends ServerSocketFactory {
  /** The first message is in EBCDIC. */
  private static final Charset WIRE = Charset.forName("IBM500");

  private static final int GREETING_BYTES = 1024;
  private static final Duration GREETING_DEADLINE = Duration.ofSeconds(30);

  private final String password;
  private final CompletableFuture<Integer> port = new CompletableFuture<>();

  private GuardedSockets(String password) {
    this.password = password;
  }

  /**
   * Guards the server that Derby starts next, on any free loopback port.
   *
   * @return that port, once it listens
   */
  static Future<Integer> install(String password) {
    GuardedSockets sockets = new GuardedSockets(password);
    DefaultSocketFactory.replaceWith(sockets);
    return sockets.port;
  }

  @Override
  public ServerSocket createServerSocket(int ignored) throws IOException {
    ServerSocket listener =
        new ServerSocket(0, 0, InetAddress.getByAddress(new byte[] {127, 0, 0, 1})) {
          @Override
          public Socket accept() throws IOException {
            Socket accepted = new GuardedSocket();
            implAccept(accepted);
            return accepted;
          }
        };
    port.complete(listener.getLocalPort());
    return listener;
  }

  @Override
  public ServerSocket createServerSocket(int ignored, int backlog) throws IOException {
    return createServerSocket(0);
  }

  @Override
  public ServerSocket createServerSocket(int ignored, int backlog, InetAddress address)
      throws IOException {
    return createServerSocket(0);
  }

  private final class GuardedSocket extends Socket {
    /** The check waits for the first read, which is on the connection's own thread. */
    @Override
    public InputStream getInputStream() throws IOException {
      InputStream raw = super.getInputStream();
      return new InputStream() {
        private @Nullable InputStream admitted;

        @Override
        public int read() throws IOException {
          return admit().read();
        }

        @Override
        public int read(byte[] bytes, int offset, int length) throws IOException {
          return admit().read(bytes, offset, length);
        }

        private InputStream admit() throws IOException {
          if (admitted == null) {
            admitted = new SequenceInputStream(new ByteArrayInputStream(greeting(raw)), raw);
          }
          return admitted;
        }
      };
    }

    /** A client sends its greeting in one write, which loopback doesn't split. */
    private byte[] greeting(InputStream in) throws IOException {
      int usual = getSoTimeout();
      setSoTimeout((int) GREETING_DEADLINE.toMillis());
      byte[] bytes = new byte[GREETING_BYTES];
      int count = Math.max(0, in.read(bytes));
      setSoTimeout(usual);
      if (!new String(bytes, 0, count, WIRE).contains(password)) {
        close();
        throw new SocketException("A client came without the password");
      }
      return Arrays.copyOf(bytes, count);
    }
  }
}
