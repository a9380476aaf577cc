package dev.kiln.spark.tasks;

import dev.kiln.dbfs.Locator;
import dev.kiln.dbfs.Mount;
import dev.kiln.dbfs.MountTable;
import dev.kiln.home.Home;
import dev.kiln.spark.catalog.AddedDrivers;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.apache.spark.TaskContext;
import org.apache.spark.TaskFailedReason;
import org.apache.spark.api.plugin.DriverPlugin;
import org.apache.spark.api.plugin.ExecutorPlugin;
import org.apache.spark.api.plugin.PluginContext;
import org.apache.spark.api.plugin.SparkPlugin;

/** The line between executors and the kernel: it carries variables and the list of mounts. */
public final class NotebookPlugin implements SparkPlugin {
  record VariableRequest(String snapshot, int field) implements Serializable {}

  record BytesRequest(VariableRequest variable) implements Serializable {}

  private record MountsRequest() implements Serializable {}

  @Override
  public DriverPlugin driverPlugin() {
    return new DriverPlugin() {
      @Override
      public Object receive(Object message) throws IOException {
        if (message instanceof VariableRequest request) {
          return Snapshots.DRIVER.packed(request.snapshot(), request.field()).shipment();
        }
        if (message instanceof BytesRequest request) {
          return Snapshots.DRIVER
              .packed(request.variable().snapshot(), request.variable().field())
              .bytes();
        }
        return new MountTable(Home.fromEnvironment()).read().toArray(Mount[]::new);
      }
    };
  }

  @Override
  public ExecutorPlugin executorPlugin() {
    return new ExecutorPlugin() {
      @Override
      public void init(PluginContext context, Map<String, String> extra) {
        boolean ownJvm = !context.executorID().equals("driver");
        TaskVariables.connect(new Deliveries(context), ownJvm);
        if (ownJvm) {
          AddedDrivers.register();
          Locator.takeMountsFrom(
              () -> List.of((Mount[]) Deliveries.ask(context, new MountsRequest())));
        }
      }

      @Override
      public void onTaskStart() {
        TaskVariables.enterTask(TaskContext.get());
      }

      @Override
      public void onTaskSucceeded() {
        TaskVariables.leaveTask();
      }

      @Override
      public void onTaskFailed(TaskFailedReason reason) {
        TaskVariables.leaveTask();
      }
    };
  }
}
