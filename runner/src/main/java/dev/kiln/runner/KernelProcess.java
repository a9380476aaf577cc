package dev.kiln.runner;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.kiln.home.Home;
import dev.kiln.home.ServiceClient;
import dev.kiln.kernel.protocol.ConnectionFile;
import dev.kiln.kernel.protocol.Received;
import dev.kiln.workspace.process.KernelCommandLine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;

/** A kernel that this process starts and talks to over the Jupyter protocol, as a browser would. */
final class KernelProcess implements AutoCloseable {
  private static final Duration POLL_INTERVAL = Duration.ofMillis(100);
  private static final Duration START_DEADLINE = Duration.ofMinutes(3);
  private static final Duration STOP_DEADLINE = Duration.ofSeconds(10);

  /** Time for the finally blocks of a cell that was stopped. */
  private static final Duration INTERRUPT_DEADLINE = Duration.ofSeconds(10);

  private static final int LOG_LINES = 5;

  /** The kernel ended, or never began. */
  static final class Died extends IOException {
    private static final long serialVersionUID = 1L;

    Died(String message) {
      super(message);
    }
  }

  private final Path connectionFile;
  private final Path log;
  private final Process process;
  private final KernelClient client;

  /** Starts a kernel for a notebook, in its folder. */
  KernelProcess(Home home, Path notebook, List<String> jvmOptions, Map<String, String> environment)
      throws IOException {
    ConnectionFile connection = ConnectionFile.onFreePorts();
    connectionFile = Files.createTempFile(home.run(), "connection-", ".json");
    connection.write(connectionFile);
    log = Files.createTempFile(home.run(), "console-", ".log");
    ProcessBuilder builder =
        new ProcessBuilder(new KernelCommandLine(home).words(connectionFile, jvmOptions));
    builder.environment().remove("JPY_PARENT_PID");
    builder.environment().putAll(environment);
    builder.environment().put("JPY_SESSION_NAME", notebook.toString());
    process =
        builder
            .directory(notebook.toFile().getParentFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    client = new KernelClient(connection);
  }

  /** Waits until the kernel answers and its output is being heard, and returns its description. */
  JsonNode awaitReady() throws IOException {
    Instant deadline = Instant.now().plus(START_DEADLINE);
    Optional<JsonNode> description =
        client.awaitKernel(() -> process.isAlive() && Instant.now().isBefore(deadline));
    if (description.isPresent()) {
      return description.get();
    }
    requireAlive();
    throw new Died(("The kernel didn't start in 3 minutes.\n" + endOfLog()).strip());
  }

  /**
   * Runs a cell, passing on each of its outputs.
   *
   * @param mustStop asked several times a second; once it is true, the cell is interrupted
   * @return the reply, or empty if the cell was stopped
   */
  Optional<JsonNode> execute(String code, Consumer<Received> outputs, BooleanSupplier mustStop)
      throws IOException {
    String request =
        client.request(
            "execute_request", Map.of("code", code, "allow_stdin", false, "stop_on_error", false));
    return awaitIdle(request, outputs, mustStop)
        ? await(client::nextReply, sent -> sent.answers(request), Instant.MAX)
            .map(Received::content)
        : Optional.empty();
  }

  /** Asks the kernel a question, as the JupyterLab extension does. */
  JsonNode ask(Map<String, ?> question) throws IOException {
    return ask(question, output -> {}, () -> false).orElseThrow();
  }

  /** The same for a question that takes long. It is stopped as a cell is. */
  Optional<JsonNode> ask(
      Map<String, ?> question, Consumer<Received> outputs, BooleanSupplier mustStop)
      throws IOException {
    String request =
        client.request(
            "comm_open",
            Map.of(
                "comm_id", UUID.randomUUID().toString(), "target_name", "kiln", "data", question));
    List<JsonNode> answers = new ArrayList<>();
    Consumer<Received> sorter =
        sent -> {
          if (sent.answers(request) && sent.type().equals("comm_close")) {
            answers.add(sent.content().path("data"));
          } else {
            outputs.accept(sent);
          }
        };
    return awaitIdle(request, sorter, mustStop) ? answers.stream().findFirst() : Optional.empty();
  }

  /** Whether the kernel finished the request without being stopped. */
  private boolean awaitIdle(String request, Consumer<Received> outputs, BooleanSupplier mustStop)
      throws IOException {
    Instant giveUp = Instant.MAX;
    while (Instant.now().isBefore(giveUp)) {
      if (giveUp.equals(Instant.MAX) && mustStop.getAsBoolean()) {
        client.control("interrupt_request", Map.of());
        giveUp = Instant.now().plus(INTERRUPT_DEADLINE);
      }
      // Not this request's alone: a stream goes on updating the table of an earlier cell.
      Optional<Received> message =
          await(client::nextBroadcast, any -> true, Instant.now().plus(POLL_INTERVAL));
      if (message
          .filter(
              sent ->
                  sent.answers(request)
                      && sent.content().path("execution_state").asText().equals("idle"))
          .isPresent()) {
        return giveUp.equals(Instant.MAX);
      }
      message.ifPresent(outputs);
    }
    return false;
  }

  @Override
  public void close() throws IOException {
    // What cells have started goes with the kernel. The home's service ends by itself.
    List<ProcessHandle> started =
        process
            .descendants()
            .filter(
                child -> !child.info().commandLine().orElse("").contains(ServiceClient.MAIN_CLASS))
            .toList();
    if (process.isAlive()) {
      client.control("shutdown_request", Map.of("restart", false));
    }
    process
        .onExit()
        .completeOnTimeout(process, STOP_DEADLINE.toSeconds(), TimeUnit.SECONDS)
        .join()
        .destroyForcibly();
    started.forEach(ProcessHandle::destroyForcibly);
    client.close();
    Files.deleteIfExists(connectionFile);
    Files.deleteIfExists(log);
  }

  private Optional<Received> await(
      Function<Duration, Optional<Received>> channel, Predicate<Received> wanted, Instant deadline)
      throws IOException {
    while (Instant.now().isBefore(deadline)) {
      Optional<Received> message = channel.apply(POLL_INTERVAL);
      if (message.isPresent() && wanted.test(message.get())) {
        return message;
      }
      if (message.isEmpty()) {
        requireAlive();
      }
    }
    return Optional.empty();
  }

  private void requireAlive() throws IOException {
    if (!process.isAlive()) {
      throw new Died(
          ("The kernel died, with exit status " + process.exitValue() + ".\n" + endOfLog())
              .strip());
    }
  }

  private String endOfLog() throws IOException {
    List<String> lines = new String(Files.readAllBytes(log), UTF_8).lines().toList();
    return String.join("\n", lines.subList(Math.max(0, lines.size() - LOG_LINES), lines.size()));
  }
}
