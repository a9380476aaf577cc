package dev.kiln.spark.tasks;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.util.Arrays;
import org.apache.spark.TaskContext;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;

/** The variables that one task has read. Threads that the task starts may use it too. */
final class TaskScope {
  private static final Object NULL = new Object();

  private final TaskContext task;
  private final Deliveries deliveries;
  private final String snapshot;
  private final Thread thread = Thread.currentThread();
  private volatile @Nullable Object[] values = new Object[0];

  TaskScope(TaskContext task, Deliveries deliveries) {
    this.task = task;
    this.deliveries = deliveries;
    this.snapshot = requireNonNullElse(task.getLocalProperty(Snapshots.PROPERTY), "");
  }

  String snapshot() {
    return snapshot;
  }

  boolean isOnThisThread() {
    return thread.equals(Thread.currentThread());
  }

  @Nullable Object read(int field, String owner) {
    @Nullable Object[] known = values;
    Object value = field < known.length ? known[field] : null;
    if (value == null) {
      value = TaskVariables.isInitializing(owner) ? TaskVariables.OWN : fetch(field);
    }
    return value == NULL ? null : value;
  }

  private synchronized Object fetch(int field) {
    Object known = field < values.length ? values[field] : null;
    if (known != null) {
      return known;
    }
    Object value;
    Thread current = Thread.currentThread();
    ClassLoader ownLoader = current.getContextClassLoader();
    current.setContextClassLoader(thread.getContextClassLoader());
    try {
      value = requireNonNullElse(unpack(new NotebookPlugin.VariableRequest(snapshot, field)), NULL);
    } catch (IOException | ClassNotFoundException e) {
      throw new VariableException("A notebook variable could not be delivered to this task.", e);
    } finally {
      current.setContextClassLoader(ownLoader);
    }
    @Nullable Object[] grown = Arrays.copyOf(values, Math.max(values.length, field + 1));
    grown[field] = value;
    values = grown;
    return value;
  }

  private @Nullable Object unpack(NotebookPlugin.VariableRequest request)
      throws IOException, ClassNotFoundException {
    Shipment shipment = deliveries.shipment(request);
    if (shipment instanceof Shipment.Refused refused) {
      throw new VariableException(refused.reason(), null);
    }
    if (shipment instanceof Shipment.Small small) {
      requireTaskThread(small.label(), small.hasAccumulator());
      return watched(small.label(), Shipment.unpack(small.bytes()), () -> {});
    }
    if (shipment instanceof Shipment.Large large) {
      requireTaskThread(large.label(), large.hasAccumulator());
      return watched(
          large.label(), deliveries.value(request, large), () -> deliveries.forget(large));
    }
    return TaskVariables.OWN;
  }

  private void requireTaskThread(String label, boolean hasAccumulator) {
    if (hasAccumulator && !Thread.currentThread().equals(thread)) {
      throw new VariableException(
          label + " holds an accumulator, which only the task's own thread can use.", null);
    }
  }

  /** A change to the task's copy would vanish with it, so the task fails instead. */
  private @Nullable Object watched(String label, @Nullable Object value, Runnable onChange) {
    int before = Fingerprint.of(value);
    TaskCompletionListener check =
        finished -> {
          if (before != Fingerprint.of(value)) {
            onChange.run();
            throw VariableException.changedInTask(label, "changed");
          }
        };
    task.addTaskCompletionListener(check);
    return value;
  }
}
