package dev.kiln.kernel;

import dev.kiln.kernel.cell.Interruption;
import dev.kiln.kernel.loading.CellClassLoader;
import dev.kiln.kernel.runtime.Cleanup;
import dev.kiln.kernel.runtime.StopOrder;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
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
  private final int notebookNumber;
  private final Consumer<String> notify;
  private final List<Runnable> interruptActions = new CopyOnWriteArrayList<>();
  private final @Nullable CellThread parent;
  private final Set<CellThread> children = ConcurrentHashMap.newKeySet();

  /**
   * For a child, that of the thread which runs it. An interrupt spares a child that cleanup runs.
   */
  private final Cleanup callersCleanup = Cleanup.ofCurrentThread();

  private ExecutorService executor;
  private volatile @Nullable Interruption running;
  private volatile boolean stopped;
  private volatile boolean closed;
  private volatile boolean callerWasInterrupted;

  /** Whether the running work was interrupted together with the children. */
  private volatile boolean stoppedChildren;

  private volatile long lastChildEndedNanos = System.nanoTime();

  CellThread(CellClassLoader loader, Consumer<String> notify, @Nullable CellThread parent) {
    this.notify = notify;
    // Threads of Spark's pools inherit it, and would keep a notebook's own loader alive.
    this.contextLoader = loader.shared();
    this.notebookNumber = loader.number();
    this.executor = newExecutor(contextLoader);
    this.parent = parent;
    if (parent != null) {
      parent.adopt(this);
    }
  }

  void onInterrupt(Runnable action) {
    interruptActions.add(action);
  }

  /** Stops the running cell, and the child notebooks, whichever cell or thread started them. */
  void interrupt() {
    stopped = parent != null;
    Interruption current = running;
    if (current != null) {
      current.request();
    }
    stoppedChildren = true;
    children.stream()
        .filter(child -> current == null || current.stops(child.callersCleanup))
        .forEach(CellThread::interrupt);
    if (current != null) {
      wake(current);
    }
  }

  /** Stops only the work that this thread is doing. */
  void interruptOwnWork() {
    Interruption current = running;
    if (current != null) {
      current.request();
      current.wake();
    }
  }

  private void wake(Interruption interruption) {
    // Before the cell wakes, or they might hit a job that its cleanup starts.
    interruptActions.forEach(Runnable::run);
    interruption.wake();
  }

  boolean isStopped() {
    return stopped;
  }

  boolean callerWasInterrupted() {
    return callerWasInterrupted;
  }

  void close() {
    executor.shutdown();
    closed = true;
    leaveParentIfDone();
  }

  /** A child that starts during an interrupt, as from a pool's queue, is stopped too. */
  private void adopt(CellThread child) {
    children.add(child);
    if (closed && parent != null) {
      parent.adopt(this);
    }
    Interruption current = running;
    if (current == null ? stopped : current.stops(child.callersCleanup)) {
      child.stopped = true;
    }
  }

  /** A notebook that has ended still passes interrupts on to the children that it left running. */
  private void leaveParentIfDone() {
    if (parent != null && closed && children.isEmpty()) {
      parent.lastChildEndedNanos = System.nanoTime();
      parent.children.remove(this);
      parent.leaveParentIfDone();
    }
  }

  /**
   * Runs work and waits for it, calling {@code whileWaiting} now and then.
   *
   * @return empty if the work was interrupted and would not stop
   */
  <T> Optional<T> run(Function<Interruption, T> work, Runnable whileWaiting) {
    Interruption interruption = new Interruption(notebookNumber);
    stoppedChildren = stopped;
    running = interruption;
    if (stopped) {
      interruption.request();
    }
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
    try {
      boolean ended = false;
      while (!ended && !interruption.isRequested()) {
        ended = await(outcome, whileWaiting);
      }
      if (interruption.isRequested() && !awaitStop(outcome, interruption, whileWaiting)) {
        abandon(outcome, interruption.thread());
        return Optional.empty();
      }
      return Optional.of(outcome.join());
    } finally {
      running = null;
      interruption.close();
    }
  }

  /**
   * Waits for as long as cleanup, a child notebook or the compiler is at work, and else for a few
   * seconds.
   */
  private boolean awaitStop(Future<?> outcome, Interruption interruption, Runnable whileWaiting) {
    int interrupts = 1;
    boolean toldOfCleanup = false;
    Instant repeatAt = Instant.now().plus(REPEAT_INTERVAL);
    while (!await(outcome, whileWaiting)) {
      if (Instant.now().isBefore(repeatAt)) {
        continue;
      }
      repeatAt = Instant.now().plus(REPEAT_INTERVAL);
      if (interruption.isCleaningUp()) {
        if (!toldOfCleanup) {
          notify.accept(
              "The cell is cleaning up, in a finally block or close(). Interrupt again to stop that too.");
        }
        toldOfCleanup = true;
      } else if (isAwaitingChildren()) {
        interrupts = 1;
      } else if (interrupts++ >= INTERRUPTS_BEFORE_GIVING_UP && !interruption.isShielded()) {
        return false;
      } else {
        wake(interruption);
      }
    }
    // Until then the threads that wait for them must stay under the order to stop.
    while (isAwaitingChildren()) {
      await(new CompletableFuture<>(), whileWaiting);
    }
    // The cell may have started more work since the interrupt.
    interruptActions.forEach(Runnable::run);
    LockSupport.parkNanos(GRACE.toNanos());
    return true;
  }

  /** The pause lets a pool's thread take its next run from the queue, which is then stopped too. */
  private boolean isAwaitingChildren() {
    return stoppedChildren
        && (!children.isEmpty() || System.nanoTime() - lastChildEndedNanos < GRACE.toNanos());
  }

  /** If the thread ever returns to cell code, it must not carry on beside later cells. */
  private void abandon(CompletableFuture<?> outcome, @Nullable Thread stuck) {
    StopOrder order = StopOrder.open(() -> Thread.currentThread().equals(stuck), true);
    order.enforce(true);
    var unused = outcome.whenComplete((value, failure) -> order.close());
    executor.shutdown();
    executor = newExecutor(contextLoader);
  }

  /** Waits a moment, and tells whether the work has ended. */
  private boolean await(Future<?> outcome, Runnable whileWaiting) {
    try {
      whileWaiting.run();
      outcome.get(POLL_INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
      return true;
    } catch (ExecutionException | TimeoutException | OutOfMemoryError e) {
      // A full heap is the cell's failure, which this thread must live to report.
      return outcome.isDone();
    } catch (InterruptedException e) {
      // The thread that runs this child notebook was interrupted. A second interrupt would stop
      // cleanup.
      callerWasInterrupted = true;
      if (!stopped) {
        interrupt();
      }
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
