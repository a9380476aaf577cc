package dev.kiln.workspace.tasks;

import dev.kiln.kernel.runtime.Cleanup;
import dev.kiln.kernel.runtime.StopOrder;
import dev.kiln.kernel.runtime.Threads;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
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

  /** No second interrupt reaches a task, so cleanup that hangs is stopped after this long. */
  private static final Duration CLEANUP_TIME = Duration.ofSeconds(10);

  @Override
  public @Nullable DriverPlugin driverPlugin() {
    return null;
  }

  @Override
  public ExecutorPlugin executorPlugin() {
    return new Watcher();
  }

  private record Task(TaskContext context, Cleanup cleanup) {}

  private static final class Watcher implements ExecutorPlugin {
    private final Map<Thread, Task> running = new ConcurrentHashMap<>();
    private final Map<Thread, Instant> killedAt = new ConcurrentHashMap<>();
    private final Map<Thread, StopOrder> lastOrders = new HashMap<>();
    private final StopOrder order = StopOrder.open(this::isKilledTask, false);
    private final Thread timer =
        Threads.repeating("kiln-killed-tasks", POLL_INTERVAL, this::review);

    @Override
    public void init(PluginContext context, Map<String, String> extra) {
      timer.start();
    }

    @Override
    public void onTaskStart() {
      running.put(
          Thread.currentThread(), new Task(TaskContext.get(), Cleanup.resetCurrentThread()));
    }

    @Override
    public void onTaskSucceeded() {
      leaveTask();
    }

    @Override
    public void onTaskFailed(TaskFailedReason reason) {
      leaveTask();
    }

    @Override
    public void shutdown() {
      timer.interrupt();
      order.close();
    }

    private synchronized void leaveTask() {
      Thread thread = Thread.currentThread();
      running.remove(thread);
      killedAt.remove(thread);
      Optional.ofNullable(lastOrders.remove(thread)).ifPresent(StopOrder::close);
    }

    private synchronized void review() {
      Instant now = Instant.now();
      running.forEach(
          (thread, task) -> {
            if (task.context().isInterrupted()
                && killedAt.computeIfAbsent(thread, unused -> now).plus(CLEANUP_TIME).isBefore(now)
                && !lastOrders.containsKey(thread)) {
              StopOrder last = StopOrder.open(() -> Thread.currentThread().equals(thread), true);
              lastOrders.put(thread, last);
              last.enforce(true);
              last.interrupt(thread, task.cleanup());
            }
          });
      order.enforce(!killedAt.isEmpty());
    }

    private boolean isKilledTask() {
      Task task = running.get(Thread.currentThread());
      return task != null && task.context().isInterrupted();
    }
  }
}
