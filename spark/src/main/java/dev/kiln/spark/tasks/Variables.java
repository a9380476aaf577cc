package dev.kiln.spark.tasks;

import dev.kiln.kernel.loading.CellClassLoader;
import dev.kiln.kernel.loading.Slot;
import dev.kiln.spark.log.Notices;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** What methods, classes and lambdas of cells call as they use a notebook variable. */
public final class Variables {
  private static final Map<Slot, Integer> IDS = new ConcurrentHashMap<>();
  private static final AtomicInteger NEXT_ID = new AtomicInteger();

  private Variables() {}

  /** The number by which code and {@link Bindings} know a variable. */
  public static int idOf(Slot variable) {
    return IDS.computeIfAbsent(variable, unused -> NEXT_ID.getAndIncrement());
  }

  /**
   * The quick way to the value that the running function was handed to Spark with. If it gives
   * {@link Scope#OWN}, ask {@link #read}.
   */
  public static @Nullable Object peek(int id) {
    Bindings bindings = Scope.bindingsAtHand();
    return bindings == null ? Scope.OWN : bindings.valueOf(id);
  }

  /** A variable's value for the running code, or {@link Scope#OWN}. */
  public static @Nullable Object read(int id, Class<?> holder, String name) {
    Scope scope = Scope.current();
    Bindings bindings = scope.bindings;
    if (bindings != null) {
      Object value = bindings.valueOf(id);
      if (value != Scope.OWN) {
        return value;
      }
      bindings
          .refusalOf(id)
          .ifPresent(
              reason -> {
                throw new VariableException(reason);
              });
    }
    // Spark has come to this code by itself, as to a bean's getter or a key's compareTo.
    RunningTask task = scope.task();
    if (task == null && Driver.isRemote()) {
      task =
          RunningTask.newest()
              .orElseThrow(
                  () ->
                      new VariableException(
                          name + " was read on an executor after its task had ended."));
    }
    return task == null ? Scope.OWN : task.copyOf(holder, name, name);
  }

  public static void refuseIfReleased(@Nullable Object value, Class<?> holder, String name) {
    if (value == null && areReleased(holder)) {
      throw new VariableException(releasedMessage(name));
    }
  }

  public static void beforeWrite(String name) {
    if (Scope.mayBeTask()
        && (Driver.isRemote()
            || Scope.current().ownTask != null
            || Scope.current().bindings != null)) {
      throw VariableException.changedInTask(name, "assigned");
    }
  }

  /**
   * Lets a lambda that a task has just made see the task's values, on any thread and whenever it
   * runs.
   */
  public static Object carry(Object lambda, Class<?> type) {
    Bindings bindings = Scope.mayBeTask() ? Scope.current().bindings : null;
    return bindings == null || bindings.task() == null
        ? lambda
        : new Closure(type, lambda, bindings).wrap();
  }

  static boolean areReleased(Class<?> holder) {
    return holder.getClassLoader() instanceof CellClassLoader loader
        && loader.hasReleasedVariables();
  }

  static String releasedMessage(String name) {
    return name
        + " belongs to a child notebook that has ended, and its value is gone. Copy it to a local variable that the code captures.";
  }

  /**
   * A task changes its own copy, as in any program. For a function that returns nothing, that can't
   * be what was meant.
   */
  static void reportChange(String name, boolean isForEffect, int stage) {
    if (isForEffect) {
      throw VariableException.changedInTask(name, "changed");
    }
    Driver.ask(new Change(name, stage));
  }

  private record Change(String name, int stage) implements Driver.Question<Boolean> {
    private static final Map<String, Integer> TOLD_AT_STAGE = new ConcurrentHashMap<>();

    @Override
    public Boolean answer(ClassLoader cells) {
      if (!Objects.equals(TOLD_AT_STAGE.put(name, stage), stage)) {
        Notices.LOG.warn(
            "Tasks changed their own copies of {}, and the notebook's is as it was. To gather results, use an accumulator.",
            name);
      }
      return true;
    }
  }
}
