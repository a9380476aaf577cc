package dev.kiln.languages.python;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.kiln.home.Home;
import dev.kiln.home.Installation;
import dev.kiln.home.Redactor;
import dev.kiln.kernel.cell.Code;
import dev.kiln.kernel.cell.Completions;
import dev.kiln.kernel.output.MimeBundle;
import dev.kiln.languages.Host;
import dev.kiln.spark.interop.internal.Scala;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** One notebook's Python. It starts at the first cell, and again after it has ended. */
public final class Python implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final Host host;
  private final PythonFolder folder;
  private final PythonErrors errors = new PythonErrors();
  private volatile @Nullable PythonProcess process;

  public Python(Host host, Home home, Installation installation, Path scratch) {
    this.host = host;
    this.folder = new PythonFolder(home, installation, scratch);
    host.kernel().errors().add(errors);
  }

  Optional<MimeBundle> run(Code code) throws Exception {
    PythonProcess running = process;
    if (running != null && !running.isAlive()) {
      host.output().warn("Python had ended, so this is a new one, without the earlier variables.");
      stop();
      running = null;
    }
    if (running == null) {
      running = new PythonProcess(host, folder);
      process = running;
    }
    // Python's imports take their time meanwhile.
    SparkSession session = host.spark().awaitFor(code.callSite());
    Bridge.Reply reply;
    try {
      reply =
          running.ask(
              session,
              Map.of(
                  "run", code.text(), "file", errors.fileFor(code), "callSite", code.callSite()));
    } finally {
      Redactor.PROCESS.addSettings(Scala.map(session.conf().getAll()));
      if (!running.isAlive()) {
        stop();
      }
    }
    JsonNode outcome = JSON.readTree(reply.json());
    if (outcome.path("restart").asBoolean()) {
      stop();
    }
    if (outcome.has("error")) {
      throw errors.of(outcome.path("error"), reply.cause());
    }
    return outcome.has("result")
        ? Optional.of(Bridge.bundleOf(outcome.path("result"), host.output()))
        : Optional.empty();
  }

  Completions complete(Code typed) throws Exception {
    JsonNode found = askIfRunning(Map.of("complete", typed.text()));
    return found.isEmpty()
        ? Completions.none(typed.end())
        : new Completions(
            typed.start() + typed.text().offsetByCodePoints(0, found.path("start").asInt()),
            found.path("matches").valueStream().map(JsonNode::asText).toList());
  }

  Optional<String> inspect(Code typed) throws Exception {
    return Optional.ofNullable(
        askIfRunning(
                Map.of("inspect", typed.text(), "rest", typed.cell().text().substring(typed.end())))
            .path("text")
            .textValue());
  }

  @Override
  public void close() {
    stop();
    folder.stopWorkers();
  }

  private JsonNode askIfRunning(Map<String, String> question) throws Exception {
    PythonProcess running = process;
    Optional<SparkSession> session = host.spark().running();
    return running == null || !running.isAlive() || session.isEmpty()
        ? JSON.createObjectNode()
        : JSON.readTree(running.ask(session.get(), question).json());
  }

  private void stop() {
    PythonProcess running = process;
    process = null;
    if (running != null) {
      running.close();
    }
  }
}
