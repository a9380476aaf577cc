package dev.kiln.spark.tasks;

import dev.kiln.kernel.loading.CellClassLoader;
import dev.kiln.kernel.loading.Slot;
import dev.kiln.spark.log.Notices;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** What methods, classes and lambdas of cells call as they use a notebook variable. */
public final class Variables {
  private Variables() {}

  /**
   * The value that the running function was handed to Spark with, or {@link Scope#OWN}.
   *
   * @param id is the same for all reads of one field
   * @param isCache whether the code fills this map on demand
   */
  public static @Nullable Object read(
      @Nullable Object own, int id, Class<?> holder, String name, boolean isCache) {
    Scope scope = Scope.current();
    Object value = scope.bindings == null ? Scope.OWN : scope.bindings.readAgain(id);
    return value != Scope.OWN ? value : readFirst(scope, id, holder, name, isCache);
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

  private static @Nullable Object readFirst(
      Scope scope, int id, Class<?> holder, String name, boolean isCache) {
    Slot variable = new Slot(holder.getName(), name);
    Bindings bindings = scope.bindings;
    RunningTask task = scope.task();
    if (bindings != null && bindings.has(variable)) {
      Object value = bindings.read(id, variable);
      if (task != null && !isCache) {
        task.watch(
            List.of(bindings, variable),
            value,
            () -> reportChange(name, bindings.isForEffect(), task.stage()));
      }
      return value;
    }
    // Spark has come to this code by itself, as to a bean's getter or a key's compareTo.
    RunningTask asking =
        task == null && Driver.isRemote()
            ? RunningTask.newest()
                .orElseThrow(
                    () ->
                        new VariableException(
                            name + " was read on an executor after its task had ended."))
            : task;
    return asking == null ? Scope.OWN : asking.copyOf(holder, name, name);
  }

  /**
   * A task changes its own copy, as in any program. For a function that returns nothing, that can't
   * be what was meant.
   */
  private static void reportChange(String name, boolean isForEffect, int stage) {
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
