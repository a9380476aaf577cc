package dev.kiln.kernel.runtime;

import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.function.BooleanSupplier;

/**
 * An order for some threads to stop at their next {@link Checkpoint}. It spares a thread for as
 * long as that thread is in a {@code finally} block or a {@code close()} that it entered under this
 * order. So a later order stops cleanup that hangs. Thread-safe.
 */
public final class StopOrder implements AutoCloseable {
  private static final Set<StopOrder> OPEN = new CopyOnWriteArraySet<>();

  /** The outermost block of cleanup that a thread is in. */
  private record Cleanup(int block, boolean wasInterrupted) {}

  private final BooleanSupplier coversCurrentThread;
  private final Map<Thread, Cleanup> cleanups = new ConcurrentHashMap<>();
  private final Runnable check = this::stopCurrentThread;

  private StopOrder(BooleanSupplier coversCurrentThread) {
    this.coversCurrentThread = coversCurrentThread;
  }

  /** An order that follows its threads' cleanup, and stops none until it is enforced. */
  public static StopOrder open(BooleanSupplier coversCurrentThread) {
    StopOrder order = new StopOrder(coversCurrentThread);
    OPEN.add(order);
    return order;
  }

  /** Cell code calls this as cleanup begins. {@code block} tells that code from all other. */
  public static void enterCleanup(int block) {
    for (StopOrder order : OPEN) {
      if (order.coversCurrentThread.getAsBoolean()) {
        order.enter(block);
      }
    }
  }

  /** Cell code calls this wherever cleanup may have ended, even if it never began. */
  public static void leaveCleanup(int block) {
    for (StopOrder order : OPEN) {
      order.leave(block);
    }
  }

  public void enforce(boolean enforced) {
    if (enforced) {
      Checkpoint.add(check);
    } else {
      Checkpoint.remove(check);
    }
  }

  public boolean spares(Thread thread) {
    return cleanups.containsKey(thread);
  }

  /** Ends the protection of the cleanup that a thread is in. */
  public void stopSparing(Thread thread) {
    cleanups.remove(thread);
  }

  public synchronized void interruptUnlessSpared(Thread thread) {
    if (!spares(thread)) {
      thread.interrupt();
    }
  }

  @Override
  public void close() {
    enforce(false);
    OPEN.remove(this);
  }

  /** Clears the interrupt flag, which would fail the cleanup's sleeps, waits and file channels. */
  private synchronized void enter(int block) {
    cleanups.computeIfAbsent(
        Thread.currentThread(), unused -> new Cleanup(block, Thread.interrupted()));
  }

  private void leave(int block) {
    Thread thread = Thread.currentThread();
    Cleanup cleanup = cleanups.get(thread);
    if (cleanup != null && cleanup.block() == block) {
      cleanups.remove(thread);
      if (cleanup.wasInterrupted()) {
        thread.interrupt();
      }
    }
  }

  private void stopCurrentThread() {
    if (coversCurrentThread.getAsBoolean() && !spares(Thread.currentThread())) {
      throw new Checkpoint.Stopped();
    }
  }
}
