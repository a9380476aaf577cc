package dev.kiln.runner;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.kiln.formats.Notebook;
import dev.kiln.formats.NotebookCell;
import dev.kiln.home.Home;
import dev.kiln.home.Problems;
import dev.kiln.kernel.protocol.Received;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** One run of one notebook in a fresh kernel. Outputs go into the notebook as they come. */
final class NotebookRun {
  private static final String MUST_FAIL = "raises-exception";

  private static final String UNCHECKED = "skip-check";
  private static final String STREAMS = "streams";
  private static final Pattern CHECK = Pattern.compile("(?<![\\w.])check\\(");
  private static final Set<String> OUTPUTS =
      Set.of("stream", "display_data", "execute_result", "error");
  private static final int SOURCE_LINES = 10;

  private final String label;
  private final Path file;
  private final Notebook notebook;
  private final RunOptions options;
  private final ProgressLog log;
  private final BooleanSupplier cancelled;
  private final RunParameters parameters;
  private final List<RunReport.Step> steps = new ArrayList<>();
  private final Map<String, Consumer<ObjectNode>> updatable = new HashMap<>();
  private boolean ended;
  private boolean exited;

  /**
   * Prepares a run.
   *
   * @param file where the notebook lies, which its relative paths start from
   */
  NotebookRun(
      String label,
      Path file,
      Notebook notebook,
      RunOptions options,
      RunParameters parameters,
      ProgressLog log,
      BooleanSupplier cancelled) {
    this.cancelled = cancelled;
    this.label = label;
    this.file = file.toAbsolutePath();
    this.notebook = notebook;
    this.options = options;
    this.log = log;
    this.parameters = parameters;
  }

  RunReport run(Home home, Map<String, String> environment) throws IOException {
    IJavaNotebooks.adopt(notebook);
    parameters
        .problemBeforeRun()
        .ifPresent(problem -> fail("parameters", RunStatus.FAILED, problem));
    if (!ended && !cancelled.getAsBoolean()) {
      try (KernelProcess kernel = new KernelProcess(home, file, List.of(), environment)) {
        notebook.setKernel(kernel.awaitReady().path("language_info"));
        parameters.setWidgets(kernel);
        runCells(kernel);
        if (!ended || exited) {
          parameters
              .problemAfterRun(kernel, exited)
              .ifPresent(problem -> fail("parameters", RunStatus.FAILED, problem));
        }
      } catch (KernelProcess.Died e) {
        fail("kernel", RunStatus.KERNEL_DIED, Problems.describe(e));
      }
    }
    RunReport report = new RunReport(label, notebook, steps);
    log.println(
        label
            + ": "
            + (cancelled.getAsBoolean()
                ? "cancelled"
                : report.status() == RunStatus.PASSED ? "passed" : "FAILED"));
    return report;
  }

  private void runCells(KernelProcess kernel) throws IOException {
    List<NotebookCell> cells = notebook.cells();
    List<JsonNode> saved = cells.stream().map(NotebookCell::takeOutputs).toList();
    boolean imported = notebook.unmarkImported();
    if (options.check() && imported && saved.stream().allMatch(JsonNode::isEmpty)) {
      log.println(label + ": this export has no saved results, so --check compares nothing.");
    }
    for (int i = 0; i < cells.size(); i++) {
      NotebookCell cell = cells.get(i);
      String name = "cell " + (i + 1) + " of " + cells.size();
      if (!cell.isCode() || cell.source().isBlank()) {
        continue;
      }
      ended |= cancelled.getAsBoolean();
      if (ended || !cell.isToRun()) {
        steps.add(new RunReport.Step(name, null, 0, ""));
      } else {
        RunReport.Step step = runCell(kernel, cell, name);
        if (step.problem().isEmpty() && cell.isWrongAnswer()) {
          step = tryNextCheck(kernel, cells.subList(i, cells.size()), step);
        }
        boolean isLast =
            exited || (!ended && cells.stream().skip(i + 1L).noneMatch(NotebookCell::isToRun));
        // Before the check, since what they print goes to this cell.
        Optional<RunReport.Step> streams = isLast ? finishStreams(kernel, cell) : Optional.empty();
        if (step.problem().isEmpty() && options.check() && !cell.hasTag(UNCHECKED)) {
          double seconds = step.seconds();
          step =
              new OutputCheck(saved.get(i), imported)
                  .differenceFrom(cell.outputs())
                  .map(
                      difference -> new RunReport.Step(name, RunStatus.FAILED, seconds, difference))
                  .orElse(step);
        }
        steps.add(step);
        String source =
            cell.source()
                .lines()
                .limit(SOURCE_LINES)
                .map(line -> "> " + line + "\n")
                .collect(joining());
        String detail = step.problem().isEmpty() ? "" : "\n" + (source + step.problem()).indent(2);
        log.println(
            String.format(
                Locale.ROOT,
                "%s: %s %s (%.1f s)%s",
                label,
                name,
                step.problem().isEmpty() ? "ok" : "failed",
                step.seconds(),
                detail));
        streams.ifPresent(this::add);
      }
    }
  }

  /** Runs the check that follows a wrong answer, which must fail. Its outputs are not kept. */
  private RunReport.Step tryNextCheck(
      KernelProcess kernel, List<NotebookCell> rest, RunReport.Step answer) throws IOException {
    Optional<NotebookCell> check =
        rest.stream()
            .filter(cell -> cell.isToRun() && CHECK.matcher(cell.source()).find())
            .findFirst();
    String problem = "No cell after this wrong answer calls check.";
    if (check.isPresent()) {
      long start = System.nanoTime();
      Optional<JsonNode> reply =
          kernel.execute(check.get().source(), message -> {}, mustStop(answer.name(), start));
      if (reply.isEmpty()) {
        return stopped(answer.name(), "The check", rest.get(0), start);
      }
      String error = reply.get().path("ename").asText();
      problem =
          error.equals("NotYet")
              ? ""
              : error.isEmpty()
                  ? "The next check passes this wrong answer."
                  : "After this wrong answer the next check compares nothing, and ends in "
                      + error
                      + ".";
    }
    return problem.isEmpty()
        ? answer
        : new RunReport.Step(answer.name(), RunStatus.FAILED, answer.seconds(), problem);
  }

  /** Lets the streams end, and returns what went wrong with them. Their output goes to the cell. */
  private Optional<RunReport.Step> finishStreams(KernelProcess kernel, NotebookCell cell)
      throws IOException {
    long start = System.nanoTime();
    Optional<JsonNode> reply =
        kernel.ask(
            Map.of("action", "finish-streams"),
            message -> record(cell, message),
            mustStop(STREAMS, start));
    if (reply.isEmpty()) {
      return Optional.of(stopped(STREAMS, "A stream", cell, start));
    }
    reply
        .get()
        .at("/answer/stopped")
        .forEach(
            name ->
                log.println(
                    label
                        + ": stopped the stream "
                        + name.asText()
                        + ", which would never end by itself."));
    String problem =
        reply.get().path("error").asText()
            + reply
                .get()
                .at("/answer/failed")
                .valueStream()
                .map(JsonNode::asText)
                .collect(joining("\n"));
    return problem.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new RunReport.Step(
                STREAMS,
                options.allowErrors() ? RunStatus.PASSED : RunStatus.FAILED,
                secondsSince(start),
                problem));
  }

  private BooleanSupplier mustStop(String name, long start) {
    return () -> {
      double seconds = secondsSince(start);
      Double timeout = options.timeoutSeconds();
      log.running(label + ": " + name, seconds);
      return cancelled.getAsBoolean() || (timeout != null && seconds > timeout);
    };
  }

  private RunReport.Step stopped(String name, String subject, NotebookCell cell, long start) {
    return cancelled.getAsBoolean()
        ? new RunReport.Step(
            name,
            RunStatus.FAILED,
            secondsSince(start),
            abandon(cell, "Cancelled", "The run was cancelled."))
        : new RunReport.Step(
            name,
            RunStatus.TIMED_OUT,
            secondsSince(start),
            abandon(
                cell,
                "TimedOut",
                subject + " timed out after " + options.timeoutSeconds() + " s."));
  }

  private static double secondsSince(long start) {
    return (System.nanoTime() - start) / 1e9;
  }

  private RunReport.Step runCell(KernelProcess kernel, NotebookCell cell, String name)
      throws IOException {
    long start = System.nanoTime();

    BiFunction<RunStatus, String, RunReport.Step> step =
        (status, problem) -> new RunReport.Step(name, status, secondsSince(start), problem);
    Optional<JsonNode> reply;
    try {
      reply =
          kernel.execute(cell.source(), message -> record(cell, message), mustStop(name, start));
    } catch (KernelProcess.Died e) {
      return step.apply(RunStatus.KERNEL_DIED, abandon(cell, "KernelDied", Problems.describe(e)));
    }
    if (reply.isEmpty()) {
      return stopped(name, "The cell", cell, start);
    }

    boolean failed = !reply.get().path("status").asText().equals("ok");
    if (failed != cell.hasTag(MUST_FAIL)) {
      ended = !options.allowErrors();
      String error =
          reply.get().path("traceback").valueStream().map(JsonNode::asText).collect(joining("\n"));
      return step.apply(
          options.allowErrors() ? RunStatus.PASSED : RunStatus.FAILED,
          failed ? error : "The cell is tagged " + MUST_FAIL + ", but it didn't fail.");
    }
    Optional<String> problem =
        cell.hasTag(RunParameters.TAG) ? parameters.setVariables(kernel) : Optional.empty();
    exited = reply.get().at("/payload/0/source").asText().equals("exit");
    ended = problem.isPresent() || exited;

    return step.apply(
        problem.isPresent() ? RunStatus.FAILED : RunStatus.PASSED, problem.orElse(""));
  }

  /** Ends the run in this cell, and says why in its outputs. */
  private String abandon(NotebookCell cell, String name, String reason) {
    ended = true;
    ObjectNode error =
        JsonNodeFactory.instance.objectNode().put("ename", name).put("evalue", reason);
    error.putArray("traceback").add(name + ": " + reason);
    cell.addOutput("error", error);
    return reason;
  }

  private void fail(String name, RunStatus status, String problem) {
    ended = true;
    add(new RunReport.Step(name, status, 0, problem));
  }

  /** For a problem that belongs to no cell. */
  private void add(RunReport.Step step) {
    steps.add(step);
    log.println(label + ": " + step.problem());
  }

  private void record(NotebookCell cell, Received message) {
    ObjectNode content = (ObjectNode) message.content();
    String displayId = content.at("/transient/display_id").asText();
    if (message.type().equals("execute_input")) {
      cell.setExecutionCount(content.path("execution_count").asInt());
    } else if (message.type().equals("update_display_data")) {
      updatable.getOrDefault(displayId, update -> {}).accept(content);
    } else if (OUTPUTS.contains(message.type())) {
      updatable.put(displayId, cell.addOutput(message.type(), content));
    }
  }
}
