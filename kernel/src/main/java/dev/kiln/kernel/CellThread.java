package dev.kiln.kernel;

import dev.kiln.kernel.cell.Interruption;
import dev.kiln.kernel.runtime.Checkpoint;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The one thread that runs cells and uses the compiler. It is replaced if library code, which has
 * no checkpoints, keeps it long after an interrupt.
 */
final class CellThread {
  private static final Duration POLL_INTERVAL = Duration.ofMillis(20);
  private static final Duration REPEAT_INTERVAL = Duration.ofSeconds(2);
  private static final int INTERRUPTS_BEFORE_GIVING_UP = 4;

  /** Time for the cell's other threads to reach a checkpoint before the order is withdrawn. */
  private static final Duration GRACE = Duration.ofMillis(200);

  private static final long STACK_BYTES = 8L << 20;

  private final ClassLoader contextLoader;
  private final List<Runnable> interruptActions = new CopyOnWriteArrayList<>();
  private ExecutorService executor;
  private volatile @Nullable Interruption running;

  CellThread(ClassLoader contextLoader) {
    this.contextLoader = contextLoader;
    this.executor = newExecutor(contextLoader);
  }

  void onInterrupt(Runnable action) {
    interruptActions.add(action);
  }

  void interrupt() {
    Interruption current = running;
    if (current != null) {
      current.request();
    }
  }

  void close() {
    executor.shutdown();
  }

  /**
   * Runs work and waits for it, calling {@code whileWaiting} now and then.
   *
   * @return empty if the work was interrupted and would not stop
   */
  <T> Optional<T> run(Function<Interruption, T> work, Runnable whileWaiting) {
    Interruption interruption = new Interruption();
    BooleanSupplier stopOrder = interruption::coversCurrentThread;
    running = interruption;
    CompletableFuture<T> outcome =
        CompletableFuture.supplyAsync(
            () -> {
              Thread.currentThread().setContextClassLoader(contextLoader);
              interruption.enter();
              try {
                return work.apply(interruption);
              } finally {
                interruption.leave();
              }
            },
            executor);
    while (!await(outcome, POLL_INTERVAL) && !interruption.isRequested()) {
      whileWaiting.run();
    }
    running = null;
    if (interruption.isRequested() && !stop(outcome, interruption, stopOrder)) {
      Thread abandoned = interruption.thread();
      // If it ever returns to cell code, it must not carry on beside later cells.
      BooleanSupplier lastOrder = () -> Thread.currentThread().equals(abandoned);
      Checkpoint.issue(lastOrder);
      var unused = outcome.whenComplete((value, failure) -> Checkpoint.withdraw(lastOrder));
      executor.shutdown();
      executor = newExecutor(contextLoader);
      return Optional.empty();
    }
    return Optional.of(outcome.join());
  }

  private boolean stop(
      CompletableFuture<?> outcome, Interruption interruption, BooleanSupplier order) {
    Checkpoint.issue(order);
    try {
      for (int round = 0;
          round < INTERRUPTS_BEFORE_GIVING_UP || interruption.isShielded();
          round++) {
        interruptActions.forEach(Runnable::run);
        if (await(outcome, REPEAT_INTERVAL)) {
          // The cell may have started more work between the first round and its end.
          interruptActions.forEach(Runnable::run);
          LockSupport.parkNanos(GRACE.toNanos());
          return true;
        }
        interruption.request();
      }
      return false;
    } finally {
      Checkpoint.withdraw(order);
    }
  }

  private boolean await(Future<?> outcome, Duration timeout) {
    try {
      outcome.get(timeout.toMillis(), TimeUnit.MILLISECONDS);
      return true;
    } catch (ExecutionException | TimeoutException e) {
      return outcome.isDone();
    } catch (InterruptedException e) {
      // The waiting thread is that of a cell which runs this notebook, and was interrupted.
      interrupt();
      return false;
    }
  }

  private static ExecutorService newExecutor(ClassLoader contextLoader) {
    return Executors.newSingleThreadExecutor(
        task -> {
          Thread thread = new Thread(null, task, "kiln-cell", STACK_BYTES);
          // Threads that a cell starts inherit this, as they would from a program's main thread.
          thread.setDaemon(false);
          thread.setContextClassLoader(contextLoader);
          return thread;
        });
  }
}
