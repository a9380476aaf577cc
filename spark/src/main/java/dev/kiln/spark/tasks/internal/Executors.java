package dev.kiln.spark.tasks.internal;

import org.apache.spark.executor.ExecutorClassLoader;
import org.apache.spark.util.AccumulatorContext;
import org.apache.spark.util.AccumulatorV2;
import org.apache.spark.util.UninterruptibleThread;
import org.jspecify.annotations.Nullable;

/** What Spark's public API doesn't tell about executors and what they are sent. */
public final class Executors {
  private Executors() {}

  /** True on every task thread and on few others. Costs next to nothing. */
  public static boolean mayBeTaskThread() {
    return Thread.currentThread() instanceof UninterruptibleThread;
  }

  /** On the driver: the accumulator of which serialization has made this empty copy. */
  public static AccumulatorV2<?, ?> registeredAs(AccumulatorV2<?, ?> copy) {
    return AccumulatorContext.get(copy.id()).get();
  }

  /** Whether it is the loader that fetches cell classes from the driver. */
  public static boolean loadsCellClasses(@Nullable ClassLoader loader) {
    return loader instanceof ExecutorClassLoader;
  }
}
