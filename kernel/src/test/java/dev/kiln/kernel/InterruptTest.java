package dev.kiln.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kiln.kernel.cell.Cell;
import dev.kiln.kernel.result.CellResult;
import dev.kiln.kernel.testing.JavaNotebook;
import dev.kiln.kernel.testing.TestNotebook;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Cells call {@code ready()} to be interrupted, and {@code note(text)} to show how far they got.
 */
@Timeout(60)
public class InterruptTest {
  private static final Semaphore READY = new Semaphore(0);
  private static final List<String> NOTES = new CopyOnWriteArrayList<>();

  @RegisterExtension static final TestNotebook NOTEBOOK = new JavaNotebook();

  public static void ready() {
    READY.release();
  }

  public static void record(String note) {
    NOTES.add(note);
  }

  @BeforeAll
  static void define() {
    NOTEBOOK.run(
        """
            import static dev.kiln.kernel.InterruptTest.*;
        boolean on = true;
        void note(String text) throws Exception { for (int i = 0; i < 3; i++) Thread.sleep(5); record(text); }
        void spin() { ready(); while (on) {} }
        void nap() throws Exception { ready(); Thread.sleep(600_000); }
        record Door(String name) implements AutoCloseable { public void close() throws Exception { note(name); } }
        """);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "try { spin(); } finally { note(\"a\"); note(\"b\"); }",
        "try { on = true; } finally { ready(); Thread.sleep(200); note(\"a\"); note(\"b\"); } Thread.sleep(600_000);",
        "try { on = true; } finally { \"\".length(); } try { nap(); } finally { \"\".length(); note(\"a\"); note(\"b\"); }",
        "try { nap(); } finally { try { on = true; } finally { note(\"a\"); } note(\"b\"); }",
        "try { spin(); } finally { note(\"a\"); var task = new java.util.concurrent.FutureTask<>(() -> { note(\"b\"); return 0; }); new Thread(task).start(); task.get(); }",
        "void attempt() throws Exception { try { nap(); } finally { note(\"a\"); note(\"b\"); Integer.parseInt(\"\"); } } while (on) try { attempt(); } catch (Exception e) {}",
        "void retry() throws Exception { try { nap(); } finally { note(\"a\"); if (on) note(\"b\"); throw new Exception(); } } while (on) try { retry(); } catch (Exception e) {}",
        "try { try { nap(); } finally { note(\"a\"); } } finally { note(\"b\"); }",
        "try (var b = new Door(\"b\"); var a = new Door(\"a\")) { spin(); }",
        "try (var b = new Door(\"b\")) { try { nap(); } catch (InterruptedException e) {} finally { note(\"a\"); } }",
        "try { nap(); } catch (InterruptedException e) { on = true; } finally { for (var n : \"a b\".split(\" \")) note(n); } note(\"never\");",
        "try { spin(); } finally { new StringBuilder(on ? \"a\" : \"x\").chars().forEach(c -> {}); note(\"a\"); try { Integer.parseInt(\"\"); } catch (Exception e) { note(\"b\"); } }",
        "for (int i = 0; ; i++) { try { if (i == 0) nap(); } catch (Exception e) {} finally { if (i == 0) { note(\"a\"); note(\"b\"); } } }",
        "{ var worker = new Thread(() -> { try (var a = new Door(\"a\")) { spin(); } catch (Throwable e) {} }); worker.start(); try { worker.join(); } finally { worker.join(); note(\"b\"); } }"
      })
  void cleanupRunsAndNothingAfterIt(String cell) {
    assertThat(run(cell, 1)).extracting("name").isEqualTo("Interrupted");
    assertThat(NOTES).containsExactly("a", "b");
  }

  @ParameterizedTest
  @ValueSource(strings = {"spin();", "nap();", "ready(); while (true) {}"})
  void aSecondInterruptStopsCleanupThatHangs(String hang) {
    assertThat(
            run(
                "try { try { spin(); } finally { note(\"a\"); "
                    + hang
                    + " } } finally { note(\"b\"); }",
                2))
        .extracting("message")
        .isEqualTo("The cell was stopped.");
    assertThat(NOTES).containsExactly("a", "b");
  }

  @Test
  void assertsAreChecked() {
    assertThat(run("class Gate { Gate() { assert !on : \"closed\"; } } new Gate();", 0))
        .extracting("message")
        .isEqualTo("closed");
  }

  @Test
  void skipRunsNothing() {
    assertThat(run("%skip\nnote(\"a\"); not Java", 0)).isEqualTo(new CellResult.Done());
    assertThat(NOTES).isEmpty();
  }

  private static CellResult run(String cell, int interrupts) {
    NOTES.clear();
    READY.drainPermits();
    AtomicInteger left = new AtomicInteger(interrupts);
    return NOTEBOOK
        .kernel()
        .execute(
            new Cell("In", cell),
            () -> {
              if (READY.tryAcquire() && left.getAndDecrement() > 0) {
                NOTEBOOK.kernel().interrupt();
              }
            });
  }
}
