package dev.kiln.cli.run;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.kiln.cli.Problems;
import dev.kiln.formats.Notebook;
import dev.kiln.formats.NotebookCell;
import dev.kiln.home.Home;
import dev.kiln.home.Redactor;
import dev.kiln.kernel.protocol.Received;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** One run of one notebook in a fresh kernel. Outputs go into the notebook as they come. */
final class NotebookRun {
  private static final String MUST_FAIL = "raises-exception";
  private static final String SKIPPED = "skip-execution";
  private static final Set<String> OUTPUTS =
      Set.of("stream", "display_data", "execute_result", "error");
  private static final int SOURCE_LINES = 10;

  private final Path file;
  private final Notebook notebook;
  private final boolean allowErrors;
  private final PrintStream console;
  private final Map<String, Consumer<ObjectNode>> updatable = new HashMap<>();

  NotebookRun(Path file, Notebook notebook, boolean allowErrors, PrintStream console) {
    this.file = file;
    this.notebook = notebook;
    this.allowErrors = allowErrors;
    this.console = console;
  }

  RunStatus run(Home home) throws IOException {
    List<NotebookCell> cells = notebook.cells();
    cells.stream().filter(NotebookCell::isCode).forEach(NotebookCell::clearOutputs);
    int failures = 0;
    try (KernelProcess kernel =
        new KernelProcess(home, requireNonNull(file.toAbsolutePath().getParent()), List.of())) {
      notebook.setKernel(kernel.awaitReady().path("language_info"));
      for (int i = 0; i < cells.size() && (failures == 0 || allowErrors); i++) {
        NotebookCell cell = cells.get(i);
        if (cell.isCode()
            && !cell.source().isBlank()
            && !cell.hasTag(SKIPPED)
            && !passes(kernel, cell, "cell " + (i + 1) + " of " + cells.size())) {
          failures++;
        }
      }
    } catch (KernelProcess.Died e) {
      console.println(file + ": " + Problems.describe(e));
      return RunStatus.KERNEL_DIED;
    }
    console.println(
        file
            + ": "
            + (failures == 0
                ? "passed"
                : allowErrors ? "ran, with " + failures + " failed" : "FAILED"));
    return failures == 0 || allowErrors ? RunStatus.PASSED : RunStatus.FAILED;
  }

  private boolean passes(KernelProcess kernel, NotebookCell cell, String place) throws IOException {
    long start = System.nanoTime();
    JsonNode reply = kernel.execute(cell.source(), message -> record(cell, message));
    boolean failed = !reply.path("status").asText().equals("ok");
    boolean passed = failed == cell.hasTag(MUST_FAIL);
    console.printf(
        Locale.ROOT,
        "%s: %s %s (%.1f s)%n",
        file,
        place,
        passed ? "ok" : "failed",
        (System.nanoTime() - start) / 1e9);
    if (!passed) {
      Redactor.PROCESS
          .redact(cell.source())
          .lines()
          .limit(SOURCE_LINES)
          .forEach(line -> console.println("  > " + line));
      reply.path("traceback").forEach(line -> console.println("  " + line.asText()));
      if (!failed) {
        console.println("  The cell is tagged " + MUST_FAIL + ", but it didn't fail.");
      }
    }
    return passed;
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
