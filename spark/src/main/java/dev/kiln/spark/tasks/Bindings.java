package dev.kiln.spark.tasks;

import static java.util.Objects.requireNonNull;

import dev.kiln.kernel.loading.Slot;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The values that the notebook's variables had when a function was handed to Spark. They travel
 * inside the function. Two are equal if their values were.
 */
public final class Bindings implements Serializable {
  private static final long serialVersionUID = 1L;

  /** {@code refusal} says why the value can't be sent, and is null if it can. */
  private record Binding(int id, String name, @Nullable Object value, @Nullable String refusal)
      implements Serializable {}

  private final List<Binding> all = new ArrayList<>();
  private final Map<Integer, String> digestsById = new HashMap<>();
  private final boolean isForEffect;
  private final boolean hasOneReader;

  /**
   * On the driver, where Spark runs some functions too, this has the values that can't be sent as
   * well.
   */
  private transient @Nullable Object[] byId;

  private transient @Nullable RunningTask task;

  /** Held so that {@link FrozenCopies} can give them out again. */
  @SuppressWarnings("UnusedVariable")
  private final transient List<?> copies;

  /** The task's thread, while these are in force there. */
  private transient @Nullable Thread holder;

  /**
   * Notes the values.
   *
   * @param trials what came of serializing each
   * @param isForEffect whether the function returns nothing
   * @param hasOneReader whether one method has all of its uses of variables
   */
  Bindings(
      Map<Slot, @Nullable Object> variables,
      Map<Slot, Parcel> trials,
      List<?> copies,
      boolean isForEffect,
      boolean hasOneReader) {
    this.copies = copies;
    this.isForEffect = isForEffect;
    this.hasOneReader = hasOneReader;
    variables.forEach(
        (slot, value) -> {
          Parcel trial = requireNonNull(trials.get(slot));
          int id = Variables.idOf(slot);
          all.add(
              new Binding(
                  id, slot.name(), trial.refusal() == null ? value : null, trial.refusal()));
          digestsById.put(
              id,
              trial.refusal() == null
                  ? trial.digest()
                  : System.identityHashCode(value) + " " + CellObjects.fingerprintOf(value));
        });
    byId = unbound();
    variables.forEach((slot, value) -> byId[Variables.idOf(slot)] = value);
  }

  /** A variable's value, or else {@link Scope#OWN}. */
  @Nullable Object valueOf(int id) {
    return id < byId.length ? byId[id] : Scope.OWN;
  }

  boolean hasOneReader() {
    return hasOneReader;
  }

  Optional<String> refusalOf(int id) {
    return all.stream().filter(binding -> binding.id() == id).findFirst().map(Binding::refusal);
  }

  /** For wrappers. It may be false although they are. */
  @SuppressWarnings("ReferenceEquality")
  public boolean isInForce() {
    return holder == Thread.currentThread();
  }

  void noteInForce(@Nullable RunningTask ofThread, boolean isInForce) {
    if (task != null && task.equals(ofThread)) {
      holder = isInForce ? Thread.currentThread() : null;
    }
  }

  /** The task that this copy was made for. */
  @Nullable RunningTask task() {
    return task;
  }

  /** A lambda that a task has made may outlive it, in a static field. */
  boolean isExpired() {
    return task != null && task.hasEnded();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Bindings bindings && digestsById.equals(bindings.digestsById);
  }

  @Override
  public int hashCode() {
    return digestsById.hashCode();
  }

  private @Nullable Object[] unbound() {
    return Collections.nCopies(Collections.max(digestsById.keySet()) + 1, Scope.OWN)
        .toArray(Object[]::new);
  }

  /** All is made ready here, so that no row has to ask whether it is. */
  private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
    in.defaultReadObject();
    Scope scope = Scope.current();
    RunningTask running = scope.ownTask;
    task = running;
    byId = unbound();
    for (Binding binding : all) {
      if (binding.refusal() == null) {
        byId[binding.id()] = binding.value();
      }
      if (running != null) {
        running.watch(
            List.of(System.identityHashCode(binding.value()), isForEffect),
            binding.value(),
            () -> Variables.reportChange(binding.name(), isForEffect, running.stage()));
      }
    }
    if (running != null && scope.bindings == null) {
      scope.setBindings(this);
    }
  }
}
