package dev.kiln.spark.tasks.internal;

import org.apache.spark.util.UninterruptibleThread;

/** Tells the threads that run Spark's tasks from others. */
public final class TaskThreads {
  private TaskThreads() {}

  /** True on every task thread and on few others. Costs next to nothing. */
  public static boolean mayBeTaskThread() {
    return Thread.currentThread() instanceof UninterruptibleThread;
  }
}
