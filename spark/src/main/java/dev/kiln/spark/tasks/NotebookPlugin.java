package dev.kiln.spark.tasks;

import dev.kiln.dbfs.Locator;
import dev.kiln.dbfs.Mount;
import dev.kiln.dbfs.MountTable;
import dev.kiln.home.Home;
import dev.kiln.spark.catalog.AddedDrivers;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.spark.TaskContext;
import org.apache.spark.TaskFailedReason;
import org.apache.spark.api.plugin.DriverPlugin;
import org.apache.spark.api.plugin.ExecutorPlugin;
import org.apache.spark.api.plugin.PluginContext;
import org.apache.spark.api.plugin.SparkPlugin;

/** The line between executors and the kernel: it carries static fields and the list of mounts. */
public final class NotebookPlugin implements SparkPlugin {
  private record Mounts() implements Driver.Question<Mount[]> {
    @Override
    public Mount[] answer(ClassLoader cells) throws IOException {
      return new MountTable(Home.fromEnvironment()).read().toArray(Mount[]::new);
    }
  }

  @Override
  public DriverPlugin driverPlugin() {
    ClassLoader cells = Thread.currentThread().getContextClassLoader();
    return new DriverPlugin() {
      @Override
      public Object receive(Object question) throws IOException, ReflectiveOperationException {
        return ((Driver.Question<?>) question).answer(cells);
      }
    };
  }

  @Override
  public ExecutorPlugin executorPlugin() {
    return new ExecutorPlugin() {
      @Override
      public void init(PluginContext context, Map<String, String> extra) {
        Driver.connect(context);
        if (Driver.isRemote()) {
          AddedDrivers.register();
          Locator.takeMountsFrom(() -> List.of(Driver.ask(new Mounts())));
        }
      }

      @Override
      public void onTaskStart() {
        RunningTask.begin(TaskContext.get());
      }

      @Override
      public void onTaskSucceeded() {
        RunningTask.end();
      }

      @Override
      public void onTaskFailed(TaskFailedReason reason) {
        RunningTask.end();
      }
    };
  }
}
