package dev.kiln.kernel.protocol;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.zeromq.ZMQ;

/** A front end's side of the protocol. One thread owns it. */
public final class KernelClient implements AutoCloseable {
  private final ZMQ.Context context = ZMQ.context(1);
  private final Channel shell;
  private final Channel control;
  private final Channel iopub;

  public KernelClient(ConnectionFile connection) {
    shell = Channel.connect(context, connection, "shell");
    control = Channel.connect(context, connection, "control");
    iopub = Channel.connect(context, connection, "iopub");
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
    List.of(shell, control, iopub).forEach(Channel::close);
    context.close();
  }
}
