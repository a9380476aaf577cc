package dev.kiln.languages.python;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.kiln.home.Tokens;
import dev.kiln.kernel.cell.CellFailure;
import dev.kiln.kernel.cell.Interruption;
import dev.kiln.kernel.runtime.Cleanup;
import dev.kiln.languages.Host;
import java.io.IOException;
import java.io.PrintStream;
import java.net.InetAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;
import py4j.ClientServer;

/** A running Python. It ends, with its children, when its stdin closes, and so with the kernel. */
final class PythonProcess implements AutoCloseable {
  private static final Duration POLL_INTERVAL = Duration.ofMillis(20);
  private static final Duration TIME_TO_STOP = Duration.ofSeconds(3);

  /** Its number as a block of {@link Cleanup}. Those of cell code are positive. */
  private static final int AWAITING_PYTHON = -2;

  private final Process process;
  private final ProcessOutput output;
  private final Bridge bridge;
  private @Nullable ClientServer gateway;

  PythonProcess(Host host, PythonFolder folder) throws IOException, InterruptedException {
    process = folder.command().start();
    output = new ProcessOutput(process, host.output());
    bridge = new Bridge(host, output);
  }

  boolean isAlive() {
    return process.isAlive();
  }

  /** Has Python's main thread answer, and passes an interrupt of the calling thread on to it. */
  Bridge.Reply ask(SparkSession session, Map<String, String> request)
      throws IOException, InterruptedException {
    if (gateway == null) {
      gateway = connect();
    }
    CompletableFuture<Bridge.Reply> reply =
        bridge.send(session, new ObjectMapper().writeValueAsString(request));
    try {
      return await(reply, Instant.MAX);
    } catch (InterruptedException e) {
      return stop(reply);
    } finally {
      output.drain();
    }
  }

  @Override
  public void close() {
    process.destroy();
    bridge.close();
    if (gateway != null) {
      gateway.shutdown();
    }
  }

  /** Py4J's threads descend from the caller, and so have the notebook's session and output. */
  private ClientServer connect() {
    String secret = Tokens.create();
    ClientServer server =
        new ClientServer.ClientServerBuilder(bridge)
            .authToken(secret)
            .javaAddress(InetAddress.getLoopbackAddress())
            .javaPort(0)
            .build();
    // It ignores a Python that has ended already, which the wait for the reply reports.
    new PrintStream(process.getOutputStream(), true, UTF_8)
        .println(server.getJavaServer().getListeningPort() + " " + secret);
    return server;
  }

  /** Python's own cleanup may take as long as it needs, until the user interrupts again. */
  private Bridge.Reply stop(CompletableFuture<Bridge.Reply> reply)
      throws IOException, InterruptedException {
    Cleanup.enter(AWAITING_PYTHON);
    try {
      interrupt();
      return await(reply, Instant.MAX);
    } catch (InterruptedException again) {
      Cleanup.leave(AWAITING_PYTHON);
      Cleanup.enter(AWAITING_PYTHON);
      interrupt();
      return await(reply, Instant.now().plus(TIME_TO_STOP));
    } finally {
      if (!reply.isDone()) {
        process.destroyForcibly().onExit().join();
        output.warn(
            "Python didn't stop, and was ended. The next Python cell starts a new one, without the earlier variables.");
      }
      Cleanup.leave(AWAITING_PYTHON);
    }
  }

  /** To its whole group, as a terminal would. Java has no call that sends this signal. */
  private void interrupt() throws IOException {
    if (bridge.interrupt()) {
      new ProcessBuilder("bash", "-c", "kill -INT -- -" + process.pid()).start().onExit().join();
    }
  }

  private Bridge.Reply await(CompletableFuture<Bridge.Reply> reply, Instant deadline)
      throws InterruptedException {
    while (process.isAlive() && Instant.now().isBefore(deadline)) {
      try {
        return reply.get(POLL_INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
      } catch (ExecutionException | TimeoutException e) {
        Interruption.check();
      }
    }
    throw new CellFailure(
        "PythonEnded",
        "Python ended"
            + (process.isAlive() ? "" : " with exit status " + process.exitValue())
            + ". Java and SQL go on. The next Python cell starts a new one, without the earlier variables."
            + output.lastWords().map(line -> "\nIt last said: " + line).orElse(""));
  }
}
