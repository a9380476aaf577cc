package dev.kiln.spark.tasks;

import org.jspecify.annotations.Nullable;

/**
 * What cell code calls as it uses a static field of a cell class. In local mode a task has the real
 * field. An executor has its own too, which a {@link Replica} brings up to date. In both, a task
 * that changes one fails.
 */
public final class Statics {
  private Statics() {}

  /**
   * The field's value for the running task, or {@link Scope#OWN}.
   *
   * @param own what the field holds in this JVM, or null for a primitive
   * @param id is the same for all reads of one field
   * @param isCache whether the code is filling the field's value on demand
   */
  @SuppressWarnings("ReferenceEquality")
  public static @Nullable Object read(
      @Nullable Object own, boolean isCache, int id, Class<?> owner, String name) {
    Scope scope = Scope.current();
    RunningTask task = scope.task();
    RunningTask.Seen seen = task == null ? null : task.seen(id);
    if (seen != null && seen.own() == own) {
      return seen.value();
    }
    StaticField field =
        task == null && !Driver.isRemote() ? null : StaticClass.of(owner).field(name);
    if (field == null) {
      return Scope.OWN;
    }
    Object value = valueFor(field, task, isCache);
    if (task != null && scope.initializers == 0) {
      task.remember(id, new RunningTask.Seen(own, value));
      if (!isCache) {
        task.watch(field, value == Scope.OWN ? own : value, () -> reportChange(field));
      }
    }
    return value;
  }

  /** Before code reads a field of an enum's constant, which it may have got as data. */
  @SuppressWarnings("EnumOrdinal")
  public static void touch(Enum<?> constant, int firstId) {
    if (Scope.mayBeTask()) {
      read(
          constant,
          false,
          firstId + constant.ordinal(),
          constant.getDeclaringClass(),
          constant.name());
    }
  }

  public static void beforeWrite(String label) {
    if (Scope.mayBeTask()
        && (Driver.isRemote() || Scope.current().task() != null)
        && Scope.current().initializers == 0) {
      throw VariableException.changedInTask(label, "assigned");
    }
  }

  /** After code has set a field up on demand. */
  public static void afterLazyWrite() {
    RunningTask task = Scope.mayBeTask() ? Scope.current().task() : null;
    if (task != null) {
      task.forgetStatics();
    }
  }

  /** After code has assigned a field that is filled on demand, or as it is about to empty one. */
  public static void afterReset(Class<?> owner, String name) {
    StaticField field = StaticClass.of(owner).field(name);
    if (field != null && !Driver.isRemote() && Scope.current().task() == null) {
      field.countReset();
    }
  }

  public static void beginInitializer() {
    Scope.current().initializers++;
  }

  /**
   * An executor goes on without the rest of an initializer that needs the driver, and gets the
   * driver's values.
   */
  public static void cutInitializer(VariableException cause, Class<?> type) {
    if (!Driver.isRemote()) {
      throw cause;
    }
    StaticClass.of(type).setCutShort();
  }

  public static void endInitializer(Class<?> type) {
    Scope.current().initializers--;
    StaticClass.of(type).setInitialized();
    afterLazyWrite();
  }

  private static @Nullable Object valueFor(
      StaticField field, @Nullable RunningTask task, boolean isCache) {
    Object value = Replica.PER_TASK;
    if (Driver.isRemote()) {
      value =
          field.replica().refresh(task == null ? RunningTask.newestStage() : task.stage(), isCache);
    } else if (!field.holdsAccumulator()) {
      field
          .refusal(isCache)
          .ifPresent(
              reason -> {
                throw new VariableException(reason);
              });
      value = Scope.OWN;
    }
    if (value == Replica.PER_TASK && task == null) {
      throw new VariableException(
          field.label() + " holds an accumulator, which only a Spark task's own thread can use.");
    }
    return value == Replica.PER_TASK && task != null
        ? task.copyOf(field.owner(), field.name(), field.label())
        : value;
  }

  private static void reportChange(StaticField field) {
    field.replica().discard();
    throw VariableException.changedInTask(field.label(), "changed");
  }
}
