package dev.kiln.kernel.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kiln.kernel.Kernel;
import dev.kiln.kernel.cell.Cell;
import dev.kiln.kernel.cell.Completions;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * A notebook in the test's own JVM: a cell goes in, and its outcome comes out. Each test class gets
 * a new one.
 *
 * <pre>{@code
 * @RegisterExtension static final TestNotebook NOTEBOOK = new JavaNotebook();
 *
 * assertThat(NOTEBOOK.value("1 + 1")).isEqualTo("2");
 * }</pre>
 */
public abstract class TestNotebook implements BeforeAllCallback, AfterAllCallback {
  private static final Duration DEADLINE = Duration.ofMinutes(3);
  private static final String CURSOR = "¦";

  private Kernel kernel;
  private int count;

  protected abstract Kernel open() throws Exception;

  @Override
  public void beforeAll(ExtensionContext test) throws Exception {
    kernel = open();
  }

  @Override
  public void afterAll(ExtensionContext test) {
    kernel.close();
  }

  public Kernel kernel() {
    return kernel;
  }

  /** Runs a cell that must succeed. */
  public Outcome run(String cell) {
    Outcome outcome = attempt(cell);
    assertThat(outcome.error()).as(cell).isEmpty();
    return outcome;
  }

  public String value(String cell) {
    return run(cell).value();
  }

  /** The rows of the last query. */
  public List<String> sql(String statements) {
    return run("%sql " + statements).rows();
  }

  /** Runs a cell that must fail, and returns the report. */
  public String error(String cell) {
    Outcome outcome = attempt(cell);
    assertThat(outcome.error()).as("The error of %s, which gave %s", cell, outcome).isNotEmpty();
    return outcome.error();
  }

  /** Runs a cell that may fail. */
  public Outcome attempt(String cell) {
    return attempt(cell, soFar -> false);
  }

  /** Runs a cell, and interrupts it once it has printed a text. */
  public Outcome interrupt(String cell, String afterText) {
    return attempt(cell, soFar -> soFar.stdout().contains(afterText));
  }

  /** Runs a cell, and interrupts it once a condition holds. */
  public Outcome attempt(String cell, Predicate<Outcome> timeToInterrupt) {
    Outcome outcome = new Outcome("In[" + ++count + "]");
    Instant deadline = Instant.now().plus(DEADLINE);
    Runnable giveUp = kernel.interruptAt(deadline);
    AtomicBoolean interrupted = new AtomicBoolean();
    kernel.output().switchTo(outcome);
    outcome.end(
        kernel.execute(
            new Cell(outcome.label(), cell),
            () -> {
              giveUp.run();
              if (!interrupted.get() && timeToInterrupt.test(outcome)) {
                interrupted.set(true);
                kernel.interrupt();
              }
            }));
    kernel.output().finish();
    assertThat(Instant.now()).as("The end of %s", cell).isBefore(deadline);
    return outcome;
  }

  /** The cell as each completion would leave it. The cursor is at {@code ¦}, or else at the end. */
  public List<String> complete(String typed) {
    int cursor = typed.contains(CURSOR) ? typed.indexOf(CURSOR) : typed.length();
    String text = typed.replace(CURSOR, "");
    Completions found = kernel.complete(new Cell("", text).code().slice(0, cursor));
    return found.matches().stream()
        .map(match -> text.substring(0, found.start()) + match + text.substring(cursor))
        .toList();
  }

  public String inspect(String typed) {
    return kernel.inspect(new Cell("", typed).code()).orElse("");
  }

  /** Waits until a condition holds, for a minute at most. */
  public static void eventually(Callable<Boolean> condition) throws Exception {
    Instant deadline = Instant.now().plus(Duration.ofMinutes(1));
    while (!condition.call()) {
      assertThat(Instant.now()).as("The time by which it should have happened").isBefore(deadline);
      Thread.sleep(50);
    }
  }
}
