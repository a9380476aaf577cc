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

  /**
   * Null also if another thread has taken this one's place. It calls nothing, for the JIT's sake.
   */
  static @Nullable Bindings bindingsAtHand() {
    long id = Thread.currentThread().getId();
    Scope scope = BY_THREAD[(int) id & (BY_THREAD.length - 1)];
    return scope != null && scope.threadId == id ? scope.bindings : null;
  }

  /** Puts a function's values in force, and returns those to {@link #leave} with. */
  public @Nullable Bindings enter(Bindings next) {
    Bindings earlier = bindings;
    setBindings(next.isExpired() ? earlier : next);
    if (ownTask == null && earlier == null) {
      countOutsideTasks(1);
    }
    // A task's first function keeps them for its next rows.
    return ownTask != null && earlier == null ? bindings : earlier;
  }

  public void leave(@Nullable Bindings restored) {
    setBindings(restored);
    if (ownTask == null && restored == null) {
      countOutsideTasks(-1);
    }
  }

  /** The task that the thread runs, or helps. */
  @Nullable RunningTask task() {
    return ownTask != null || bindings == null ? ownTask : bindings.task();
  }

  void setTask(@Nullable RunningTask task) {
    setBindings(null);
    ownTask = task;
    initializers = 0;
  }

  void setBindings(@Nullable Bindings next) {
    if (bindings != null) {
      bindings.noteInForce(ownTask, false);
    }
    bindings = next;
    if (next != null) {
      next.noteInForce(ownTask, true);
    }
  }

  private static synchronized void countOutsideTasks(int change) {
    boundOutsideTasks += change;
  }
}
