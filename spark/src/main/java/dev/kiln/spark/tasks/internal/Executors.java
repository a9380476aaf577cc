package dev.kiln.spark.tasks.internal;

import org.apache.spark.executor.ExecutorClassLoader;
import org.apache.spark.util.UninterruptibleThread;
import org.jspecify.annotations.Nullable;

/** Tells the threads and class loaders of Spark's executors from others. */
public final class Executors {
  private Executors() {}

  /** True on every task thread and on few others. Costs next to nothing. */
  public static boolean mayBeTaskThread() {
    return Thread.currentThread() instanceof UninterruptibleThread;
  }

  /** Whether it is the loader that fetches cell classes from the driver. */
  public static boolean loadsCellClasses(@Nullable ClassLoader loader) {
    return loader instanceof ExecutorClassLoader;
  }
}
