package dev.kiln.spark.tasks;

import static java.util.Objects.requireNonNull;

import dev.kiln.spark.tasks.internal.TaskThreads;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.TaskContext;
import org.jspecify.annotations.Nullable;

/**
 * What cell code calls in place of touching a static field. In a task, such a field would be 0 or
 * null on an executor and shared by all threads in local mode; in both, it is read from the driver.
 */
public final class TaskVariables {
  /** The answer that means: use this JVM's own field. */
  public static final Object OWN = new Object();

  private static final ThreadLocal<TaskScope> SCOPE = new ThreadLocal<>();

  /**
   * A shortcut to {@link #SCOPE}, for reads in every row. Threads may take each other's place here.
   */
  private static final @Nullable TaskScope[] BY_THREAD = new TaskScope[1024];

  private static final Set<TaskScope> RUNNING = ConcurrentHashMap.newKeySet();

  private static @Nullable Deliveries deliveries;
  private static boolean onExecutor;

  private TaskVariables() {}

  /** A test that is cheap enough for the driver's tight loops, where it is false. */
  public static boolean mayBeTask() {
    return onExecutor || TaskThreads.mayBeTaskThread();
  }

  public static @Nullable Object read(int field, String owner) {
    TaskScope scope = BY_THREAD[slot()];
    if (scope == null || !scope.isOnThisThread()) {
      scope = SCOPE.get();
    }
    if (scope != null) {
      return scope.read(field, owner);
    }
    return onExecutor ? readOnHelperThread(field, owner) : OWN;
  }

  public static void beforeWrite(String owner, String label) {
    if (mayBeTask() && (onExecutor || SCOPE.get() != null) && !isInitializing(owner)) {
      throw VariableException.changedInTask(label, "assigned");
    }
  }

  /** Called by a cell class at the end of its initializer. */
  public static void initialized(String owner) {
    Snapshots.DRIVER.initialized(owner);
  }

  static void connect(Deliveries source, boolean ownJvm) {
    deliveries = source;
    onExecutor = ownJvm;
  }

  static void enterTask(TaskContext task) {
    TaskScope scope = new TaskScope(task, requireNonNull(deliveries));
    SCOPE.set(scope);
    BY_THREAD[slot()] = scope;
    RUNNING.add(scope);
  }

  static void leaveTask() {
    TaskScope scope = SCOPE.get();
    if (scope != null) {
      RUNNING.remove(scope);
      SCOPE.remove();
      BY_THREAD[slot()] = null;
    }
  }

  private static int slot() {
    return (int) Thread.currentThread().getId() & (BY_THREAD.length - 1);
  }

  /** A class that is setting itself up works on its own fields, wherever it runs. */
  static boolean isInitializing(String owner) {
    return StackWalker.getInstance()
        .walk(
            frames ->
                frames.anyMatch(
                    frame ->
                        frame.getMethodName().equals("<clinit>")
                            && frame.getClassName().equals(owner)));
  }

  /** A thread that a task started, as by a parallel stream, reads what its job does. */
  private static @Nullable Object readOnHelperThread(int field, String owner) {
    List<TaskScope> scopes = List.copyOf(RUNNING);
    if (scopes.isEmpty()
        || scopes.stream().anyMatch(scope -> !scope.snapshot().equals(scopes.get(0).snapshot()))) {
      throw new VariableException(
          "A notebook variable was read on an executor thread that belongs to no one job. Copy it to a local variable in the task first.",
          null);
    }
    return scopes.get(0).read(field, owner);
  }
}
