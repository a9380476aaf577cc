package dev.kiln.spark.tasks;

import dev.kiln.kernel.runtime.StaticState;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.random.RandomGenerator;
import org.apache.spark.util.AccumulatorV2;
import org.jspecify.annotations.Nullable;

/**
 * A static field of a cell class in this JVM, and what has become of it since the class was
 * initialized. Thread-safe.
 */
final class StaticField {
  /** What is sent as one: a static field's value, or a field of the object that it holds. */
  record Part(Field field, @Nullable Object holder) {
    String key() {
      return field.getDeclaringClass().getName() + "." + field.getName();
    }

    @Nullable Object value() {
      return StaticState.valueOf(field, holder);
    }

    boolean isLazy() {
      return field.isAnnotationPresent(Lazy.class);
    }

    boolean isUnset() {
      return Objects.equals(value(), unsetValue());
    }

    @Nullable Object unsetValue() {
      return Array.get(Array.newInstance(field.getType(), 1), 0);
    }
  }

  private final Field field;
  private final int firstIdentity;
  private final AtomicInteger executors = new AtomicInteger();
  private final AtomicInteger resets = new AtomicInteger();

  /** By part, its fingerprint when it was last known to be fit for tasks. */
  private final Map<String, Integer> accepted = new ConcurrentHashMap<>();

  private final Replica replica = new Replica(this);

  StaticField(Field field) {
    this.field = field;
    firstIdentity = System.identityHashCode(value());
    if (!Driver.isRemote()) {
      parts(isUpdatedInPlace())
          .forEach(part -> accepted.put(part.key(), CellObjects.fingerprintOf(part.value())));
    }
  }

  Class<?> owner() {
    return field.getDeclaringClass();
  }

  String name() {
    return field.getName();
  }

  String label() {
    return owner().getSimpleName() + "." + name();
  }

  @Nullable Object value() {
    return StaticState.valueOf(field, null);
  }

  Replica replica() {
    return replica;
  }

  int nextRank() {
    return executors.getAndIncrement();
  }

  int resets() {
    return resets.get();
  }

  void countReset() {
    resets.incrementAndGet();
  }

  Part whole() {
    return new Part(field, null);
  }

  boolean isFinal() {
    return Modifier.isFinal(field.getModifiers());
  }

  /** On the driver. Each task then gets a copy of the value, which Spark adds up. */
  boolean holdsAccumulator() {
    return CellObjects.holdsAccumulator(value());
  }

  /**
   * Whether each JVM has made this object for itself. It then keeps its identity and its transient
   * fields there.
   */
  boolean isUpdatedInPlace() {
    Object value = value();
    return CellObjects.canBeUpdated(value)
        && (System.identityHashCode(value) == firstIdentity || whole().isLazy());
  }

  List<Part> parts(boolean inPlace) {
    Object value = value();
    return inPlace && value != null
        ? CellObjects.fieldsOf(value).stream().map(each -> new Part(each, value)).toList()
        : List.of(whole());
  }

  /**
   * What to send for each object inside a part.
   *
   * @param forConstant gives the stand-in for an object that another field has as its constant
   */
  @SuppressWarnings("ReferenceEquality")
  UnaryOperator<Object> replacing(Part part, Function<StaticField, Object> forConstant) {
    IdentityHashMap<Object, StaticField> constants = StaticClass.constants();
    return inside -> {
      StaticField home = constants.get(inside);
      if (home != null && (home != this || part.holder() != null)) {
        return forConstant.apply(home);
      }
      // With a copy of a generator, all executors would draw the same numbers.
      if (inside instanceof RandomGenerator || inside instanceof AccumulatorV2) {
        throw new UncheckedIOException(
            new IOException(
                "executors can't share a "
                    + inside.getClass().getSimpleName()
                    + ". Create it in the field's initializer, or keep it in a variable."));
      }
      return inside;
    };
  }

  /**
   * On the driver: why tasks may not read it. That is when it has changed into something that can't
   * be sent.
   */
  Optional<String> refusal(boolean isCache) {
    if (Parcel.isDriverOnly(value())) {
      return Optional.of(VariableException.driverOnly(label()));
    }
    if (isCache || whole().isLazy()) {
      return Optional.empty();
    }
    for (Part part : parts(isUpdatedInPlace())) {
      int fingerprint = CellObjects.fingerprintOf(part.value());
      if (!part.isLazy() && !Objects.equals(accepted.get(part.key()), fingerprint)) {
        String refusal =
            Parcel.withoutBytes(
                    part.holder() == null ? label() : label() + "." + part.field().getName(),
                    part.value(),
                    replacing(part, StaticField::label))
                .refusal();
        if (refusal != null) {
          return Optional.of(refusal);
        }
        accepted.put(part.key(), fingerprint);
      }
    }
    return Optional.empty();
  }
}
