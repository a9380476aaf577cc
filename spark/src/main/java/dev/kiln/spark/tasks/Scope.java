package dev.kiln.spark.tasks;

import dev.kiln.spark.tasks.internal.Executors;
import org.jspecify.annotations.Nullable;

/**
 * What one thread is running: a Spark task, and a function that was handed to Spark. Only that
 * thread may use it.
 */
public final class Scope {
  /** The answer to a read that means: use this JVM's own field. */
  public static final Object OWN = new Object();

  private static final ThreadLocal<Scope> OF_THREAD = ThreadLocal.withInitial(Scope::new);

  /**
   * A shortcut to {@link #OF_THREAD}, for reads in every row. Threads may take each other's place
   * here.
   */
  private static final @Nullable Scope[] BY_THREAD = new Scope[1024];

  /** The threads that are in such a function with no task. Each needs to see only its own count. */
  private static int boundOutsideTasks;

  private final long threadId = Thread.currentThread().getId();
  private int depth;
  @Nullable RunningTask ownTask;
  @Nullable Bindings bindings;

  /** The class initializers that the thread is in. */
  int initializers;

  private Scope() {}

  /** A test that is cheap enough for the driver's tight loops, where it is false. */
  public static boolean mayBeTask() {
    return Driver.isRemote() || Executors.mayBeTaskThread() || boundOutsideTasks > 0;
  }

  public static Scope current() {
    long id = Thread.currentThread().getId();
    int slot = (int) id & (BY_THREAD.length - 1);
    Scope scope = BY_THREAD[slot];
    if (scope == null || scope.threadId != id) {
      scope = OF_THREAD.get();
      BY_THREAD[slot] = scope;
    }
    return scope;
  }

  /** Puts a function's values in force, and returns those to {@link #leave} with. */
  @SuppressWarnings("ReferenceEquality")
  public @Nullable Bindings enter(Bindings next) {
    Bindings earlier = bindings;
    if (earlier != next && !next.isExpired()) {
      bindings = next;
    }
    if (depth++ > 0) {
      return earlier;
    }
    if (ownTask == null) {
      countOutsideTasks(1);
      return null;
    }
    // They stay for the next row, as storing a reference costs more than all else here.
    return bindings;
  }

  @SuppressWarnings("ReferenceEquality")
  public void leave(@Nullable Bindings restored) {
    if (bindings != restored) {
      bindings = restored;
    }
    if (--depth == 0 && ownTask == null) {
      countOutsideTasks(-1);
    }
  }

  /** The task that the thread runs, or helps. */
  @Nullable RunningTask task() {
    return ownTask != null || bindings == null ? ownTask : bindings.task();
  }

  void setTask(@Nullable RunningTask task) {
    ownTask = task;
    bindings = null;
    initializers = 0;
  }

  private static synchronized void countOutsideTasks(int change) {
    boundOutsideTasks += change;
  }
}
