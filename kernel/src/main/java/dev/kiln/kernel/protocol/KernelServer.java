package dev.kiln.kernel.protocol;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.kiln.kernel.Kernel;
import dev.kiln.kernel.runtime.HeapGuard;
import dev.kiln.kernel.runtime.Threads;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.zeromq.SocketType;
import org.zeromq.ZMQ;

/**
 * Serves a {@link Kernel} over the Jupyter protocol. The shell, control, heartbeat and iopub
 * sockets have a thread each; the shell's also owns stdin. Cells run on yet another.
 */
public final class KernelServer {
  private static final Logger LOG = LoggerFactory.getLogger(KernelServer.class);
  private static final Duration FOREVER = Duration.ofDays(1);

  /** How long after a failure requests still count as sent before it, as by Run All. */
  private static final Duration ABORT_WINDOW = Duration.ofMillis(50);

  private static final int QUESTIONS_AT_ONCE = 8;

  private final Kernel kernel;
  private final Channel shell;
  private final Channel control;
  private final Channel heartbeat;
  private final Publisher publisher;
  private final ExecuteHandler executions;
  private final EditorHandler editor;
  private final CountDownLatch stopped = new CountDownLatch(1);
  private final Deque<Received> queuedBehindFailure = new ArrayDeque<>();
  private final ParentProcess parent = new ParentProcess();
  private final ExecutorService answering =
      Executors.newFixedThreadPool(
          QUESTIONS_AT_ONCE, task -> Threads.daemon("kiln-question", task));

  public KernelServer(ConnectionFile connection, Kernel kernel) {
    ZMQ.Context context = ZMQ.context(1);
    context.setThreadFactor((loop, name) -> Threads.daemon(name, Threads.outlivingFullHeap(loop)));
    this.kernel = kernel;
    publisher = new Publisher(Channel.listen(context, SocketType.PUB, connection, "iopub"));
    Channel stdin = Channel.listen(context, SocketType.ROUTER, connection, "stdin");
    shell = Channel.listen(context, SocketType.ROUTER, connection, "shell");
    control = Channel.listen(context, SocketType.ROUTER, connection, "control");
    heartbeat = Channel.listen(context, SocketType.REP, connection, "hb");
    executions = new ExecuteHandler(kernel, publisher, stdin);
    editor = new EditorHandler(kernel);
  }

  /** Returns when a client asks for shutdown or the parent process has gone. */
  public void serve() {
    HeapGuard.PROCESS.start();
    publisher.status(null, "starting");
    loop("kiln-heartbeat", () -> heartbeat.send(heartbeat.recv()));
    loop(
        "kiln-control",
        () -> control.receive(FOREVER).ifPresent(request -> handle(control, request, false)));
    loop("kiln-shell", this::serveShell);
    Threads.outlivingFullHeap(this::awaitEnd).run();
    kernel.interrupt();
    publisher.drain();
  }

  private void awaitEnd() {
    try {
      boolean ended = false;
      while (!ended) {
        ended = stopped.await(500, TimeUnit.MILLISECONDS) || parent.isGone();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void serveShell() {
    Received queued = queuedBehindFailure.poll();
    if (queued != null) {
      handle(shell, queued, true);
    } else {
      shell.receive(FOREVER).ifPresent(request -> handle(shell, request, false));
    }
  }

  private static void loop(String name, Runnable step) {
    Runnable forever =
        () -> {
          while (true) {
            try {
              step.run();
            } catch (Throwable e) {
              LOG.error("Fault on thread {}", name, e);
            }
          }
        };
    Threads.daemon(name, Threads.outlivingFullHeap(forever)).start();
  }

  private void handle(Channel channel, Received request, boolean aborting) {
    if (channel.equals(control) && isQuestion(request)) {
      // With no status, since "idle" would tell a front end that the running cell has ended.
      answering.execute(() -> closeComm(request, kernel.askNow(request.content().path("data"))));
      return;
    }
    publisher.status(request, "busy");
    try {
      if (request.type().endsWith("_request")) {
        answer(request, channel.equals(shell), aborting)
            .ifPresent(
                reply ->
                    channel.reply(request, request.type().replace("_request", "_reply"), reply));
      } else if (request.type().equals("comm_open")) {
        closeComm(
            request, isQuestion(request) ? kernel.ask(request.content().path("data")) : Map.of());
      }
    } finally {
      publisher.status(request, "idle");
      if (request.type().equals("shutdown_request")) {
        stopped.countDown();
      }
    }
  }

  private static boolean isQuestion(Received request) {
    return request.type().equals("comm_open")
        && request.content().path("target_name").asText().equals("kiln");
  }

  /** A comm lasts for one question, so a restart or a reload leaves no state to mend. */
  private void closeComm(Received opening, Map<String, Object> answer) {
    publisher.publish(
        opening,
        "comm_close",
        Map.of("comm_id", opening.content().path("comm_id").asText(), "data", answer));
  }

  private Optional<Map<String, ?>> answer(Received request, boolean onShell, boolean aborting) {
    JsonNode content = request.content();
    try {
      return Optional.ofNullable(
          switch (request.type()) {
            case "kernel_info_request" -> kernelInfo();
            case "shutdown_request" ->
                Map.of("status", "ok", "restart", content.path("restart").asBoolean());
            case "interrupt_request" -> {
              kernel.interrupt();
              yield Map.of("status", "ok");
            }
            case "comm_info_request" -> Map.of("status", "ok", "comms", Map.of());
            case "history_request" -> Map.of("status", "ok", "history", List.of());
            default -> onShell ? answerAboutCode(request, aborting) : null;
          });
    } catch (RuntimeException | Error e) {
      LOG.error("Fault while answering a {}", request.type(), e);
      String message = kernel.output().filtered(e.toString());
      return Optional.of(
          Map.of(
              "status",
              "error",
              "ename",
              "KernelFault",
              "evalue",
              message,
              "traceback",
              List.of(message)));
    }
  }

  private @Nullable Map<String, ?> answerAboutCode(Received request, boolean aborting) {
    return switch (request.type()) {
      case "execute_request" -> aborting ? executions.aborted() : execute(request);
      case "complete_request" -> editor.complete(request.content());
      case "inspect_request" -> editor.inspect(request.content());
      case "is_complete_request" -> editor.isComplete(request.content());
      default -> null;
    };
  }

  private Map<String, Object> execute(Received request) {
    Map<String, Object> reply = executions.execute(request);
    JsonNode content = request.content();
    boolean exited = reply.get("payload") instanceof List<?> payload && !payload.isEmpty();

    boolean failed =
        "error".equals(reply.get("status")) && content.path("stop_on_error").asBoolean(true);
    if ((failed || exited) && !content.path("silent").asBoolean(false)) {
      // Gathered before the reply goes out, so that a request sent in answer to it is run.
      Stream.generate(() -> shell.receive(ABORT_WINDOW))
          .takeWhile(Optional::isPresent)
          .forEach(queued -> queuedBehindFailure.add(queued.orElseThrow()));
    }
    return reply;
  }

  private static Map<String, Object> kernelInfo() {
    String version =
        requireNonNullElse(KernelServer.class.getPackage().getImplementationVersion(), "dev");
    return Map.of(
        "status",
        "ok",
        "protocol_version",
        "5.3",
        "implementation",
        "kiln",
        "implementation_version",
        version,
        "banner",
        "Kiln " + version + ": Java and Spark. %help lists what a cell can do.",
        "help_links",
        List.of(),
        "language_info",
        Map.of(
            "name", "java",
            "version", System.getProperty("java.version"),
            "mimetype", "text/x-java",
            "file_extension", ".java",
            "pygments_lexer", "java",
            "codemirror_mode", "java"));
  }
}
