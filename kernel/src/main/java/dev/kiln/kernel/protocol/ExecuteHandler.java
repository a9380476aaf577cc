package dev.kiln.kernel.protocol;

import com.fasterxml.jackson.databind.JsonNode;
import dev.kiln.kernel.Kernel;
import dev.kiln.kernel.cell.Cell;
import dev.kiln.kernel.output.Frontend;
import dev.kiln.kernel.result.CellResult;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Serves execute requests, on the shell channel's thread. */
final class ExecuteHandler {
  private static final String EXITED = "NotebookExited";

  private final Kernel kernel;
  private final Publisher publisher;
  private final Channel stdin;
  private final ExitGate exitGate = new ExitGate(InstantSource.system());
  private int executionCount;

  ExecuteHandler(Kernel kernel, Publisher publisher, Channel stdin) {
    this.kernel = kernel;
    this.publisher = publisher;
    this.stdin = stdin;
  }

  /** Runs the cell and returns the reply's content. */
  Map<String, Object> execute(Received request) {
    if (!exitGate.admits(request)) {
      return ExitGate.hasUser(request) ? refuseAfterExit(request) : aborted();
    }
    JsonNode content = request.content();
    boolean silent = content.path("silent").asBoolean(false);
    if (!silent && content.path("store_history").asBoolean(true)) {
      executionCount++;
    }
    String code = content.path("code").asText();
    RequestFrontend frontend = new RequestFrontend(request, publisher, stdin, silent);
    frontend.publish(
        "execute_input",
        Map.of("code", kernel.output().filtered(code), "execution_count", executionCount));

    Map<String, Object> reply = new HashMap<>(Map.of("execution_count", executionCount));
    CellResult result = run(code, frontend, silent);
    if (result instanceof CellResult.Failed failed) {
      frontend.publish("error", errorContent(failed));
      reply.putAll(errorContent(failed));
      reply.put("status", "error");
      return reply;
    }
    List<Object> payload =
        result instanceof CellResult.Exited ? List.of(Map.of("source", "exit")) : List.of();
    if (result instanceof CellResult.Exited exited) {
      String notice = kernel.output().filtered("Notebook exited: " + exited.value());
      frontend.stream("stdout", notice + "\n");
      exitGate.notebookExited(request);
      if (ExitGate.stopsOnlyAtError(request)) {
        reply.putAll(errorContent(new CellResult.Failed(EXITED, notice, List.of(notice))));
        reply.put("status", "error");
        return reply;
      }
    }
    if (result instanceof CellResult.Value value) {
      frontend.publish(
          "execute_result",
          Map.of(
              "execution_count",
              executionCount,
              "data",
              value.bundle().forms(),
              "metadata",
              Map.of()));
    }
    reply.putAll(
        Map.of("status", "ok", "payload", payload, "user_expressions", userExpressions(request)));
    return reply;
  }

  /**
   * The reply to a request that was queued behind a failure. With a count, its cell would look as
   * if it had run.
   */
  Map<String, Object> aborted() {
    return Map.of("status", "aborted");
  }

  /** An error, since a front end would show an aborted cell as one that has run. */
  private Map<String, Object> refuseAfterExit(Received request) {
    String reason =
        "This cell was not run, because the notebook has just exited. To run it anyway, wait 3 seconds and run it again.";
    Map<String, Object> error =
        errorContent(new CellResult.Failed(EXITED, reason, List.of(EXITED + ": " + reason)));
    publisher.publish(request, "error", error);
    Map<String, Object> reply = new HashMap<>(error);
    reply.putAll(Map.of("status", "error", "execution_count", executionCount));
    return reply;
  }

  private CellResult run(String code, RequestFrontend frontend, boolean silent) {
    Optional<Frontend> previous = kernel.output().switchTo(frontend);
    try {
      return kernel.execute(new Cell("In[" + executionCount + "]", code), frontend::servePrompts);
    } finally {
      frontend.closeInput();
      kernel.output().finish();
      if (silent) {
        previous.ifPresent(kernel.output()::switchTo);
      }
    }
  }

  private Map<String, Object> userExpressions(Received request) {
    Map<String, Object> answers = new HashMap<>();
    for (Map.Entry<String, JsonNode> asked :
        request.content().path("user_expressions").properties()) {
      RequestFrontend muted = new RequestFrontend(request, publisher, stdin, true);
      CellResult result = run(asked.getValue().asText(), muted, true);
      Map<String, Object> answer = new HashMap<>();
      if (result instanceof CellResult.Failed failed) {
        answer.putAll(errorContent(failed));
        answer.put("status", "error");
      } else {
        Map<String, String> data =
            result instanceof CellResult.Value value ? value.bundle().forms() : Map.of();
        answer.putAll(Map.of("status", "ok", "data", data, "metadata", Map.of()));
      }
      answers.put(asked.getKey(), answer);
    }
    return answers;
  }

  private static Map<String, Object> errorContent(CellResult.Failed failed) {
    return Map.of("ename", failed.name(), "evalue", failed.message(), "traceback", failed.lines());
  }
}
