package dev.kiln.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kiln.kernel.testing.JavaNotebook;
import dev.kiln.kernel.testing.Rows;
import dev.kiln.kernel.testing.TestNotebook;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;

class BusyCellsTest {
  @RegisterExtension static final TestNotebook NOTEBOOK = new JavaNotebook();

  @ParameterizedTest
  @Rows(
      """
      spins++; Thread.sleep(600_000);
      while (true) { spins++; }
      while (true) { try { spins++; Thread.sleep(5); } catch (Throwable t) {} }
      long fib(int n) { spins++; return n < 2 ? n : fib(n - 1) + fib(n - 2); } fib(90)
      IntStream.range(0, 4).parallel().forEach(i -> { while (true) spins++; });
      var worker = new Thread(() -> { while (true) spins++; }); worker.start(); worker.join();
      """)
  void anInterruptStopsTheWorkAndKeepsTheState(String busy) {
    NOTEBOOK.run("long spins = 0; int kept = 8;");
    NOTEBOOK.run(
        "new Timer(true).schedule(new TimerTask() { public void run() { if (spins > 0) { System.out.println(\"go\"); cancel(); } } }, 0, 300);");
    assertThat(NOTEBOOK.interrupt(busy, "go").error())
        .startsWith("Interrupted: The cell was stopped.");
    assertThat(
            NOTEBOOK.value("long seen = spins; Thread.sleep(200); (seen == spins) + \" \" + kept"))
        .isEqualTo("true 8");
  }

  @Test
  void aCellThatIsStuckInALibraryIsGivenUp() {
    NOTEBOOK.run("var gate = new java.util.concurrent.Semaphore(0); int after = 0;");
    String stuck =
        "System.out.println(\"go\"); gate.acquireUninterruptibly(); for (int i = 0; i < 2; i++) after++;\nint later = 1;";
    assertThat(NOTEBOOK.interrupt(stuck, "go").error()).contains("left running");
    assertThat(NOTEBOOK.value("gate.release(); Thread.sleep(500); after < 2")).isEqualTo("true");
    assertThat(NOTEBOOK.error("later")).contains("cannot find symbol");
  }
}
