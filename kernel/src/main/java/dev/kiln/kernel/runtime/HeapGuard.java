package dev.kiln.kernel.runtime;

import java.lang.ref.ReferenceQueue;
import java.lang.ref.SoftReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the kernel alive when a cell fills the heap. The JVM's own error would strike any thread,
 * Spark's among them, and leave no room to compile the cell that lets the memory go.
 *
 * <p>Once half of the heap is in use, two reserves are taken. The JVM frees the soft one as its
 * last resort, and the next checkpoint then throws an {@link OutOfMemoryError} while other threads
 * still have room. From then on, cell code may add little until memory is let go. Library code has
 * no checkpoints, and may take all there is; so the hard reserve is freed only for the compiler.
 * Thread-safe.
 */
public final class HeapGuard {
  public static final HeapGuard PROCESS = new HeapGuard();

  private static final Duration POLL_INTERVAL = Duration.ofMillis(25);
  private static final long MAX_BYTES = Runtime.getRuntime().maxMemory();
  private static final long SOFT_BYTES = Math.min(128L << 20, MAX_BYTES / 12);
  private static final long HARD_BYTES = Math.min(64L << 20, MAX_BYTES / 16);

  /** What cell code may add to a full heap. */
  private static final long ALLOWANCE_BYTES = SOFT_BYTES / 32;

  /** Small enough that no collector needs contiguous regions for it. */
  private static final int CHUNK_BYTES = 16 << 10;

  private static final long NOT_FULL = Long.MIN_VALUE / 2;

  private final ReferenceQueue<Object> freed = new ReferenceQueue<>();
  private final Runnable check = this::throwIfFull;
  private final List<byte[]> hard = new ArrayList<>();
  private volatile @Nullable SoftReference<Object> soft;

  /** On a full heap, the free bytes that cell code must leave. */
  private volatile long floor = NOT_FULL;

  private HeapGuard() {}

  public void start() {
    Threads.repeating("kiln-heap", Duration.ZERO, this::watch).start();
  }

  /** What the compiler has just taken from a full heap is not held against the code. */
  public synchronized void beforeCellCode() {
    if ((isSoftSpent() || floor != NOT_FULL) && staysFull()) {
      fillHard(freeBytes() - HARD_BYTES / 4);
      floor = freeBytes() - ALLOWANCE_BYTES;
    }
  }

  public synchronized void afterCellCode() {
    if (isSoftSpent() || floor != NOT_FULL) {
      hard.clear();
    }
  }

  private void watch() {
    try {
      if (freed.remove(POLL_INTERVAL.toMillis()) != null) {
        Checkpoint.add(check);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    SoftReference<Object> held = soft;
    if (held != null) {
      // The JVM also frees soft references that haven't been read for a while.
      Object unused = held.get();
    } else if (freeBytes() < MAX_BYTES / 2) {
      takeReserves();
    }
  }

  private void throwIfFull() {
    if (isSoftSpent() || (floor != NOT_FULL && freeBytes() < floor - ALLOWANCE_BYTES)) {
      synchronized (this) {
        if (staysFull() && (floor == NOT_FULL || freeBytes() < floor)) {
          floor = freeBytes() - ALLOWANCE_BYTES;
          throw new OutOfMemoryError("Java heap space");
        }
      }
    } else if (floor == NOT_FULL) {
      stopChecking();
    }
  }

  private synchronized void stopChecking() {
    if (!isSoftSpent() && floor == NOT_FULL) {
      Checkpoint.remove(check);
    }
  }

  /** Collects the garbage. If that makes room, all is as before the heap filled. */
  private boolean staysFull() {
    System.gc();
    soft = null;
    if (freeBytes() < 2 * SOFT_BYTES + HARD_BYTES - (long) hard.size() * CHUNK_BYTES) {
      Checkpoint.add(check);
      return true;
    }
    floor = NOT_FULL;
    return false;
  }

  private synchronized void takeReserves() {
    if (soft == null && floor == NOT_FULL) {
      fillHard(HARD_BYTES);
      soft = new SoftReference<>(new byte[(int) (SOFT_BYTES / CHUNK_BYTES)][CHUNK_BYTES], freed);
    }
  }

  private void fillHard(long room) {
    for (long left = room;
        left > 0 && (long) hard.size() * CHUNK_BYTES < HARD_BYTES;
        left -= CHUNK_BYTES) {
      hard.add(new byte[CHUNK_BYTES]);
    }
  }

  private boolean isSoftSpent() {
    SoftReference<Object> held = soft;
    return held != null && held.refersTo(null);
  }

  private static long freeBytes() {
    Runtime runtime = Runtime.getRuntime();
    return MAX_BYTES - runtime.totalMemory() + runtime.freeMemory();
  }
}
