package dev.kiln.kernel.runtime;

/**
 * Whether a thread is in a {@code finally} block or a {@code close()} of cell code, which a {@link
 * StopOrder} lets finish. Any thread may ask, and only its own may enter or leave.
 */
public final class Cleanup {
  private static final int NO_BLOCK = 0;
  private static final long NEVER = -1;

  private static final InheritableThreadLocal<Cleanup> OF_THREAD =
      new InheritableThreadLocal<>() {
        @Override
        protected Cleanup initialValue() {
          return new Cleanup(NEVER);
        }

        @Override
        protected Cleanup childValue(Cleanup parent) {
          return new Cleanup(
              parent.block != NO_BLOCK && StopOrder.anyCoversCurrentThread()
                  ? StopOrder.latestNumber()
                  : NEVER);
        }
      };

  /** For a thread that cleanup has started, the latest order at that time. */
  private final long startedUnder;

  /** Published by the write of {@link #block}, as that is the cheaper for a hot loop. */
  private long enteredUnder;

  /** The outermost block. */
  private volatile int block = NO_BLOCK;

  private volatile boolean interruptIsDue;

  private Cleanup(long startedUnder) {
    this.startedUnder = startedUnder;
  }

  public static Cleanup ofCurrentThread() {
    return OF_THREAD.get();
  }

  /**
   * For a thread that takes on new work, in case an error of the JVM kept it from leaving a block.
   */
  public static Cleanup resetCurrentThread() {
    OF_THREAD.remove();
    return OF_THREAD.get();
  }

  /** Cell code calls this as cleanup begins. {@code block} tells that code from all other. */
  public static void enter(int block) {
    Cleanup own = OF_THREAD.get();
    if (own.block == NO_BLOCK) {
      own.enteredUnder = StopOrder.latestNumber();
      own.block = block;
      if (StopOrder.anyCoversCurrentThread()) {
        own.deferInterrupt();
      }
    }
  }

  /** Cell code calls this wherever cleanup may have ended, even if it never began. */
  public static void leave(int block) {
    Cleanup own = OF_THREAD.get();
    if (own.block == block) {
      own.block = NO_BLOCK;
      if (own.interruptIsDue) {
        own.interruptIsDue = false;
        Thread.currentThread().interrupt();
      }
    }
  }

  /** Whether the thread is cleaning up, and began to when the order with this number was there. */
  boolean beganUnder(long order) {
    return startedUnder >= order || (block != NO_BLOCK && enteredUnder >= order);
  }

  /** Interrupts the thread now, or after such cleanup. */
  synchronized void interrupt(Thread thread, long order) {
    if (beganUnder(order)) {
      interruptIsDue = true;
    } else {
      thread.interrupt();
    }
  }

  /** The flag would fail the cleanup's sleeps, waits and file channels. */
  private synchronized void deferInterrupt() {
    if (Thread.interrupted()) {
      interruptIsDue = true;
    }
  }
}
