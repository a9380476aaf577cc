package dev.kiln.kernel.runtime;

/** Makes the kernel's named background threads. */
public final class Threads {
  private Threads() {}

  /** A thread that is not started yet, and won't keep the JVM alive. */
  public static Thread daemon(String name, Runnable work) {
    Thread thread = new Thread(work, name);
    thread.setDaemon(true);
    return thread;
  }
}
