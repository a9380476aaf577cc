package dev.kiln.magics.cells;

import dev.kiln.kernel.runtime.Checkpoint;
import dev.kiln.kernel.runtime.Threads;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.apache.spark.TaskContext;
import org.apache.spark.TaskFailedReason;
import org.apache.spark.api.plugin.DriverPlugin;
import org.apache.spark.api.plugin.ExecutorPlugin;
import org.apache.spark.api.plugin.PluginContext;
import org.apache.spark.api.plugin.SparkPlugin;
import org.jspecify.annotations.Nullable;

/**
 * Stops cell code in tasks that Spark has killed. Spark only interrupts their threads, which a busy
 * loop never notices.
 */
public final class KilledTaskStopper implements SparkPlugin {
  private static final Duration POLL_INTERVAL = Duration.ofMillis(200);

  @Override
  public @Nullable DriverPlugin driverPlugin() {
    return null;
  }

  @Override
  public ExecutorPlugin executorPlugin() {
    return new Watcher();
  }

  private static final class Watcher implements ExecutorPlugin {
    private final Map<Thread, TaskContext> running = new ConcurrentHashMap<>();
    private final BooleanSupplier stopOrder = this::isKilledTask;
    private final ScheduledExecutorService timer =
        Executors.newSingleThreadScheduledExecutor(
            task -> Threads.daemon("kiln-killed-tasks", task));

    @Override
    public void init(PluginContext context, Map<String, String> extra) {
      var unused =
          timer.scheduleWithFixedDelay(
              this::review, 0, POLL_INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
    }

    @Override
    public void onTaskStart() {
      running.put(Thread.currentThread(), TaskContext.get());
    }

    @Override
    public void onTaskSucceeded() {
      running.remove(Thread.currentThread());
    }

    @Override
    public void onTaskFailed(TaskFailedReason reason) {
      running.remove(Thread.currentThread());
    }

    @Override
    public void shutdown() {
      timer.shutdownNow();
      Checkpoint.withdraw(stopOrder);
    }

    private void review() {
      if (running.values().stream().anyMatch(TaskContext::isInterrupted)) {
        Checkpoint.issue(stopOrder);
      } else {
        Checkpoint.withdraw(stopOrder);
      }
    }

    private boolean isKilledTask() {
      TaskContext task = running.get(Thread.currentThread());
      return task != null && task.isInterrupted();
    }
  }
}
