package dev.kiln.spark.tasks;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.kiln.kernel.loading.Slot;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.Serializable;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The values that the notebook's variables had when a function was handed to Spark. They travel
 * inside the function, as its captured local variables do. Two are equal if their values were.
 */
public final class Bindings implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final Object NULL = new Object();

  private final Map<String, @Nullable Object> sendable = new HashMap<>();
  private final Map<String, String> refusals = new HashMap<>();
  private final Map<String, String> digests = new HashMap<>();
  private final boolean isForEffect;

  /**
   * On the driver, where Spark runs some functions too, this has the values that can't be sent as
   * well.
   */
  private transient Map<String, @Nullable Object> values = new HashMap<>();

  private transient @Nullable Object[] readById = new Object[0];
  private transient @Nullable RunningTask task;

  /** {@code isForEffect} says that the function returns nothing. */
  Bindings(Map<Slot, @Nullable Object> variables, boolean isForEffect) {
    this.isForEffect = isForEffect;
    variables.forEach(
        (slot, value) -> {
          String key = keyOf(slot);
          Parcel trial = Parcel.withoutBytes(slot.name(), value, UnaryOperator.identity());
          values.put(key, value);
          if (trial.refusal() == null) {
            sendable.put(key, value);
            digests.put(key, trial.digest());
          } else {
            refusals.put(key, trial.refusal());
            digests.put(key, System.identityHashCode(value) + " " + Fingerprint.of(value));
          }
        });
  }

  /** The value of a variable that has been read before, and else {@link Scope#OWN}. */
  @Nullable Object readAgain(int id) {
    @Nullable Object[] known = readById;
    Object value = id < known.length ? known[id] : null;
    return value == null ? Scope.OWN : value == NULL ? null : value;
  }

  boolean has(Slot variable) {
    return digests.containsKey(keyOf(variable));
  }

  @Nullable Object read(int id, Slot variable) {
    String key = keyOf(variable);
    if (!values.containsKey(key)) {
      throw new VariableException(requireNonNull(refusals.get(key)));
    }
    Object value = values.get(key);
    @Nullable Object[] known = Arrays.copyOf(readById, Math.max(readById.length, id + 1));
    known[id] = requireNonNullElse(value, NULL);
    readById = known;
    return value;
  }

  boolean isForEffect() {
    return isForEffect;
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
    return other instanceof Bindings bindings && digests.equals(bindings.digests);
  }

  @Override
  public int hashCode() {
    return digests.hashCode();
  }

  private static String keyOf(Slot variable) {
    return variable.holder() + "." + variable.name();
  }

  private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
    in.defaultReadObject();
    values = sendable;
    readById = new Object[0];
    task = Scope.current().ownTask;
  }
}
