package dev.kiln.kernel.runtime;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/** Makes the kernel's named background threads. */
public final class Threads {
  private static final long PAUSE_ON_FULL_HEAP_NANOS = Duration.ofMillis(100).toNanos();

  private Threads() {}

  /** A thread that is not started yet, and won't keep the JVM alive. */
  public static Thread daemon(String name, Runnable work) {
    Thread thread = new Thread(work, name);
    thread.setDaemon(true);
    return thread;
  }

  /** A daemon that takes a step at intervals until it is interrupted. */
  public static Thread repeating(String name, Duration interval, Runnable step) {
    Runnable loop =
        () -> {
          while (!Thread.currentThread().isInterrupted()) {
            step.run();
            LockSupport.parkNanos(interval.toNanos());
          }
        };
    return daemon(name, outlivingFullHeap(loop));
  }

  /** Starts a loop again if it runs out of memory, which a cell can bring on any thread. */
  public static Runnable outlivingFullHeap(Runnable loop) {
    return () -> {
      while (true) {
        try {
          loop.run();
          return;
        } catch (OutOfMemoryError e) {
          LockSupport.parkNanos(PAUSE_ON_FULL_HEAP_NANOS);
        }
      }
    };
  }
}
