package dev.kiln.kernel.cell;

import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The request to stop one cell. Any thread may make it; the cell's thread sees it as an interrupt
 * and at its next {@link Checkpoint}.
 */
public final class Interruption {
  private static final InheritableThreadLocal<Interruption> OF_THREAD =
      new InheritableThreadLocal<>();

  private @Nullable Thread cellThread;
  private volatile boolean requested;
  private boolean shielded;

  /** Makes the calling thread, and those that it starts, subject to this interruption. */
  public synchronized void enter() {
    cellThread = Thread.currentThread();
    OF_THREAD.set(this);
  }

  /** Ends the cell: no interrupt reaches its thread afterwards. */
  public synchronized void leave() {
    cellThread = null;
    Thread.interrupted();
  }

  public synchronized void request() {
    requested = true;
    if (cellThread != null && !shielded) {
      cellThread.interrupt();
    }
  }

  public synchronized boolean isShielded() {
    return shielded;
  }

  /** The cell's thread, until the cell ends. */
  public synchronized @Nullable Thread thread() {
    return cellThread;
  }

  public boolean isRequested() {
    return requested;
  }

  /**
   * Whether the calling thread works for the cell: it is the cell's own, one that the cell started,
   * or a worker of its parallel streams. Libraries' background threads are daemons, and are spared.
   */
  public boolean coversCurrentThread() {
    Thread thread = Thread.currentThread();
    return thread instanceof ForkJoinWorkerThread worker
        ? worker.getPool().equals(ForkJoinPool.commonPool()) || equals(OF_THREAD.get())
        : equals(OF_THREAD.get()) && !thread.isDaemon();
  }

  /** Throws if the calling thread's cell has been asked to stop. */
  public static void check() throws InterruptedException {
    Interruption current = OF_THREAD.get();
    if (current != null && current.requested) {
      throw new InterruptedException();
    }
  }

  /**
   * Runs work that an interrupt would damage, such as the compiler's, which keeps channels open.
   */
  public static <T> T shielded(Supplier<T> work) {
    Interruption current = OF_THREAD.get();
    if (current == null) {
      return work.get();
    }
    boolean wasInterrupted = current.shield(true);
    try {
      return work.get();
    } finally {
      current.shield(false);
      if (wasInterrupted || current.requested) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private synchronized boolean shield(boolean on) {
    shielded = on;
    return Thread.interrupted();
  }
}
