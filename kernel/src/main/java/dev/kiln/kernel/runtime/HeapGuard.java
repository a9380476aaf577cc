package dev.kiln.kernel.runtime;

import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.MemoryUsage;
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

  private static final int CHECK_FROM_PERCENT = 70;
  private static final int CHECK_UNTIL_PERCENT = 60;

  /**
   * Where lasting objects lie. In a class of its own, so that a kernel's start doesn't wait for
   * JMX.
   */
  private static final class Tenured {
    static final MemoryPoolMXBean POOL =
        ManagementFactory.getMemoryPoolMXBeans().stream()
            .filter(pool -> pool.getType() == MemoryType.HEAP && pool.isUsageThresholdSupported())
            .reduce((younger, older) -> older)
            .orElseThrow();
  }

  private final Runnable check = this::throwIfFull;
  private final List<byte[]> hard = new ArrayList<>();
  private volatile @Nullable SoftReference<Object> soft;

  /** On a full heap, the free bytes that cell code must leave. */
  private volatile long floor = NOT_FULL;

  private HeapGuard() {}

  public void start() {
    Threads.repeating("kiln-heap", POLL_INTERVAL, this::watch).start();
  }

  /** What the compiler has just taken from a full heap is not held against the code. */
  public synchronized void beforeCellCode() {
    if ((isSoftSpent() || floor != NOT_FULL) && staysFull()) {
      fillHard(freeBytes() - HARD_BYTES / 4);
      floor = freeBytes() - ALLOWANCE_BYTES;
    }
  }

  public synchronized void afterCellCode() {
    if (isSoftSpent() || floor != NOT_FULL || freeBytes() < HARD_BYTES / 4) {
      hard.clear();
    }
  }

  private void watch() {
    SoftReference<Object> held = soft;
    if (held != null) {
      // The JVM also frees soft references that haven't been read for a while.
      Object unused = held.get();
      review();
    } else if (freeBytes() < MAX_BYTES / 2) {
      // First, so that cell code waits at its next checkpoint, and can't win the race for the room.
      Checkpoint.add(check);
      takeReserves();
    }
  }

  /** Checks begin well ahead, since a cell can use up the soft reserve before this thread wakes. */
  private synchronized void review() {
    MemoryUsage tenured = Tenured.POOL.getUsage();
    long percent = tenured.getUsed() * 100 / (tenured.getMax() > 0 ? tenured.getMax() : MAX_BYTES);
    if (isSoftSpent() || percent >= CHECK_FROM_PERCENT) {
      Checkpoint.add(check);
    } else if (floor == NOT_FULL && percent < CHECK_UNTIL_PERCENT) {
      Checkpoint.remove(check);
    }
  }

  private void throwIfFull() {
    if (soft == null && floor == NOT_FULL) {
      takeReserves();
    }
    if (isSoftSpent() || (floor != NOT_FULL && freeBytes() < floor - ALLOWANCE_BYTES)) {
      synchronized (this) {
        if (staysFull() && (floor == NOT_FULL || freeBytes() < floor)) {
          floor = freeBytes() - ALLOWANCE_BYTES;
          throw new OutOfMemoryError("Java heap space");
        }
      }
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
    takeReserves();
    return false;
  }

  private synchronized void takeReserves() {
    if (soft == null && floor == NOT_FULL) {
      try {
        soft = new SoftReference<>(new byte[(int) (SOFT_BYTES / CHUNK_BYTES)][CHUNK_BYTES]);
        fillHard(HARD_BYTES);
      } catch (OutOfMemoryError e) {
        // Too late: it counts as spent.
        soft = new SoftReference<>(null);
      }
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
