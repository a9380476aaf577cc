package dev.kiln.runner;

import com.fasterxml.jackson.databind.JsonNode;
import dev.kiln.kernel.protocol.Channel;
import dev.kiln.kernel.protocol.ConnectionFile;
import dev.kiln.kernel.protocol.Received;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.zeromq.ZMQ;

/** A front end's side of the protocol. One thread owns it. */
public final class KernelClient implements AutoCloseable {
  private static final Duration POLL_INTERVAL = Duration.ofMillis(100);
  private static final Duration FIRST_PATIENCE = Duration.ofSeconds(4);

  private final ZMQ.Context context = ZMQ.context(1);
  private final ConnectionFile connection;
  private Channel shell;
  private Channel control;
  private Channel iopub;

  public KernelClient(ConnectionFile connection) {
    this.connection = connection;
    connect();
  }

  /**
   * Waits until the kernel has answered on all three channels, and returns its description. It is
   * empty once {@code worthWaiting} is false.
   */
  public Optional<JsonNode> awaitKernel(BooleanSupplier worthWaiting) {
    for (Duration patience = FIRST_PATIENCE; ; patience = patience.multipliedBy(2)) {
      Optional<JsonNode> description = greet(patience, worthWaiting);
      if (description.isPresent() || !worthWaiting.getAsBoolean()) {
        return description;
      }
      // A connection of JeroMQ's can stall before its handshake (zeromq/jeromq#1022).
      disconnect();
      connect();
    }
  }

  private void connect() {
    shell = Channel.connect(context, connection, "shell");
    control = Channel.connect(context, connection, "control");
    iopub = Channel.connect(context, connection, "iopub");
  }

  private void disconnect() {
    for (ZMQ.Socket socket : List.of(shell, control, iopub)) {
      socket.close();
    }
  }

  private Optional<JsonNode> greet(Duration patience, BooleanSupplier worthWaiting) {
    Instant deadline = Instant.now().plus(patience);
    Set<String> askedOnControl = new HashSet<>();
    Optional<Received> reply = Optional.empty();
    boolean heard = false;
    request("kernel_info_request", Map.of());
    while (!heard && Instant.now().isBefore(deadline) && worthWaiting.getAsBoolean()) {
      if (reply.isEmpty()) {
        reply = nextReply(POLL_INTERVAL);
      } else {
        // Asked repeatedly, since nothing is heard until the subscription takes effect.
        askedOnControl.add(control.request("kernel_info_request", Map.of()));
        heard =
            Stream.generate(() -> nextBroadcast(POLL_INTERVAL))
                .takeWhile(Optional::isPresent)
                .anyMatch(sent -> askedOnControl.stream().anyMatch(sent.orElseThrow()::answers));
      }
    }
    return heard ? reply.map(Received::content) : Optional.empty();
  }

  /** Sends a request on the shell channel, and returns its id. */
  public String request(String type, Map<String, ?> content) {
    return shell.request(type, content);
  }

  /** Sends a request that must not wait behind a running cell. */
  public void control(String type, Map<String, ?> content) {
    control.request(type, content);
  }

  public Optional<Received> nextReply(Duration timeout) {
    return shell.receive(timeout);
  }

  public Optional<Received> nextBroadcast(Duration timeout) {
    return iopub.receive(timeout);
  }

  @Override
  public void close() {
    disconnect();
    context.close();
  }
}
