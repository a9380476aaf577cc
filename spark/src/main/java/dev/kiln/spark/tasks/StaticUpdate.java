package dev.kiln.spark.tasks;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.kiln.kernel.runtime.StaticState;
import java.io.Serializable;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The driver's news of a static field, for one executor.
 *
 * @param inPlace whether the parts are fields of the object that the executor has
 * @param changed the parts that differ from the executor's, by key
 * @param constants those that any part holds, which may have news too
 * @param isPerTask whether each task must fetch its own copy
 * @param rank how many executors have asked for the field before this one first did
 * @param resets how often the driver has reset the field
 */
record StaticUpdate(
    boolean inPlace,
    Map<String, Parcel> changed,
    Set<Constant> constants,
    boolean isPerTask,
    int rank,
    int resets,
    @Nullable String refusal)
    implements Serializable {
  /**
   * Stands for an object that a final static field holds, so that it stays the same object as that
   * field's.
   */
  record Constant(String owner, String name) implements Serializable {
    static Constant of(StaticField field) {
      return new Constant(field.owner().getName(), field.name());
    }

    /** On an executor: its value, up to date. */
    @Nullable Object resolve(ClassLoader loader) {
      try {
        Class<?> type = Class.forName(owner, true, loader);
        StaticField field = StaticClass.of(type).field(name);
        Object value =
            field == null ? Scope.OWN : field.replica().refresh(RunningTask.newestStage(), false);
        return value == Scope.OWN || value == Replica.PER_TASK
            ? StaticState.valueOf(type.getDeclaredField(name), null)
            : value;
      } catch (ReflectiveOperationException e) {
        throw new LinkageError("The constant " + owner + "." + name + " is missing", e);
      }
    }
  }

  /**
   * An executor's question.
   *
   * @param ownClass the class of its own object, if that can be updated in place
   * @param digests of the parts that it has, by key
   * @param isCutShort whether it couldn't run all of the class's initializer
   * @param lacksValue whether that has left the field without a value
   */
  record Request(
      Constant field,
      @Nullable String ownClass,
      Map<String, String> digests,
      boolean isCutShort,
      boolean lacksValue,
      boolean isFirst,
      boolean isCache)
      implements Driver.Question<StaticUpdate> {
    @Override
    public StaticUpdate answer(ClassLoader cells) throws ClassNotFoundException {
      Class<?> type = cells.loadClass(field.owner());
      if (isCutShort && !StaticClass.of(type).isInitialized()) {
        return refused(
            type.getSimpleName()
                + "'s initializer can't run inside a Spark task. Use the class in the notebook first.");
      }
      try {
        // In local mode the task would have done so.
        Class.forName(type.getName(), true, type.getClassLoader());
      } catch (LinkageError e) {
        return refused(
            type.getSimpleName()
                + "'s initializer failed in the notebook: "
                + requireNonNullElse(e.getCause(), e));
      }
      StaticField source = requireNonNull(StaticClass.of(type).field(field.name()));
      if (source.holdsAccumulator()) {
        return new StaticUpdate(false, Map.of(), Set.of(), true, 0, 0, null);
      }
      return source.refusal(isCache).map(StaticUpdate::refused).orElseGet(() -> compare(source));
    }

    private StaticUpdate compare(StaticField source) {
      Object value = source.value();
      boolean inPlace =
          source.isUpdatedInPlace() && value != null && value.getClass().getName().equals(ownClass);
      Map<String, Parcel> changed = new HashMap<>();
      Set<Constant> constants = new HashSet<>();
      for (StaticField.Part part : source.parts(inPlace)) {
        UnaryOperator<Object> replace =
            source.replacing(
                part,
                home -> {
                  constants.add(Constant.of(home));
                  return Constant.of(home);
                });
        Parcel trial = Parcel.withoutBytes(source.label(), part.value(), replace);
        if (trial.refusal() != null && lacksValue) {
          return refused(trial.refusal());
        }
        if (trial.refusal() == null
            && !trial.digest().equals(digests.get(part.key()))
            && !isLeftToExecutor(source, part)) {
          changed.put(part.key(), Parcel.of(source.label(), part.value(), replace));
        }
      }
      return new StaticUpdate(
          inPlace,
          changed,
          constants,
          false,
          isFirst ? source.nextRank() : 0,
          source.resets(),
          null);
    }

    /** What the driver hasn't set up, and a flag that says it has set up what can't be sent. */
    private static boolean isLeftToExecutor(StaticField source, StaticField.Part part) {
      Stream<StaticField.Part> siblings =
          part.holder() == null
              ? StaticClass.of(source.owner()).fields().map(StaticField::whole)
              : source.parts(true).stream();
      return part.isLazy()
          && (part.isUnset()
              || (part.field().getType().isPrimitive()
                  && siblings
                      .filter(StaticField.Part::isLazy)
                      .anyMatch(
                          other ->
                              Parcel.withoutBytes(
                                          "", other.value(), source.replacing(other, Constant::of))
                                      .refusal()
                                  != null)));
    }
  }

  static StaticUpdate refused(String reason) {
    return new StaticUpdate(false, Map.of(), Set.of(), false, 0, 0, reason);
  }
}
