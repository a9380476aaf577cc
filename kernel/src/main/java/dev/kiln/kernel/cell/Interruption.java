package dev.kiln.kernel.cell;

import dev.kiln.kernel.loading.CellClassLoader;
import dev.kiln.kernel.runtime.Cleanup;
import dev.kiln.kernel.runtime.StopOrder;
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

  private final int notebookNumber;
  private @Nullable Thread cellThread;
  private Cleanup cleanup = Cleanup.ofCurrentThread();
  private volatile @Nullable StopOrder order;
  private boolean shielded;
  private boolean closed;

  /**
   * Takes the number of the notebook's loader. Threads inherit this object, and must not keep that
   * loader alive.
   */
  public Interruption(int notebookNumber) {
    this.notebookNumber = notebookNumber;
  }

  /** Makes the calling thread, and those that it starts, subject to this interruption. */
  public synchronized void enter() {
    cellThread = Thread.currentThread();
    cleanup = Cleanup.resetCurrentThread();
    OF_THREAD.set(this);
  }

  /** Ends the cell: no interrupt reaches its thread afterwards. */
  public synchronized void leave() {
    cellThread = null;
    Thread.interrupted();
  }

  /** Stops the cell's code, but not its cleanup. Asking again stops the cleanup that has begun. */
  public synchronized void request() {
    if (!closed) {
      StopOrder earlier = order;
      StopOrder next = StopOrder.open(this::coversCurrentThread, earlier != null);
      next.enforce(true);
      order = next;
      if (earlier != null) {
        earlier.close();
      }
    }
  }

  /**
   * After a request, wakes the cell's thread from a sleep or a wait that is not part of cleanup.
   */
  public synchronized void wake() {
    StopOrder current = order;
    if (current != null && cellThread != null && !shielded) {
      current.interrupt(cellThread, cleanup);
    }
  }

  /**
   * Whether the cell has been asked to stop, and is in a {@code finally} block or {@code close()}.
   */
  public synchronized boolean isCleaningUp() {
    StopOrder current = order;
    return current != null && cellThread != null && current.spares(cleanup);
  }

  /** From now on no request stops the threads that the cell has left behind. */
  public synchronized void close() {
    closed = true;
    StopOrder current = order;
    if (current != null) {
      current.close();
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
    return order != null;
  }

  /** Whether the cell has been asked to stop, and that doesn't spare a thread with this cleanup. */
  public boolean stops(Cleanup cleanupOfThread) {
    StopOrder current = order;
    return current != null && !current.spares(cleanupOfThread);
  }

  /**
   * Whether the calling thread works for the cell: it is the cell's own, one that the cell started,
   * or a worker of its parallel streams. Libraries' background threads are daemons, and are spared.
   */
  private boolean coversCurrentThread() {
    Thread thread = Thread.currentThread();
    if (thread instanceof ForkJoinWorkerThread worker
        && worker.getPool().equals(ForkJoinPool.commonPool())) {
      // All notebooks share these threads.
      return CellClassLoader.ofCaller()
          .filter(loader -> loader.number() == notebookNumber)
          .isPresent();
    }
    return equals(OF_THREAD.get())
        && (!thread.isDaemon() || thread instanceof ForkJoinWorkerThread);
  }

  /** Throws if the calling thread's cell has been asked to stop. */
  public static void check() throws InterruptedException {
    Interruption current = OF_THREAD.get();
    if (current != null && current.stopsCurrentThread()) {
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
      if (wasInterrupted || current.stopsCurrentThread()) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private synchronized boolean shield(boolean on) {
    shielded = on;
    return Thread.interrupted();
  }

  private boolean stopsCurrentThread() {
    return stops(Cleanup.ofCurrentThread());
  }
}
