package dev.kiln.spark.tasks;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * On an executor: keeps a static field as the driver has it. The executor runs the class's
 * initializer itself, as for a jar. Once in each stage it then takes over the parts that differ, if
 * they can be sent. Thread-safe.
 */
final class Replica {
  /**
   * What is known as of a stage.
   *
   * @param own what the field itself held
   * @param value what stands in for that, or {@link Scope#OWN}
   */
  private record State(
      @Nullable Object own, @Nullable Object value, Map<String, String> digests, int stage) {}

  /** The answer that means: the value holds an accumulator, and each task needs its own copy. */
  static final Object PER_TASK = new Object();

  /** Constants may hold each other. */
  private static final ThreadLocal<Set<Replica>> REFRESHING = ThreadLocal.withInitial(HashSet::new);

  private final StaticField field;
  private volatile @Nullable State state;
  private int resets;

  Replica(StaticField field) {
    this.field = field;
  }

  /**
   * The value for a task of a stage. No lock is held meanwhile, as unpacking can run initializers
   * that need other fields.
   */
  @Nullable Object refresh(int stage, boolean isCache) {
    State latest = state;
    Object own = field.value();
    State known = latest != null && isSame(latest.own(), own) ? latest : null;
    if ((known != null && known.stage() >= stage) || !REFRESHING.get().add(this)) {
      return known == null ? Scope.OWN : known.value();
    }
    try {
      update(latest, known == null ? new State(own, Scope.OWN, ownDigests(), -1) : known, isCache);
    } finally {
      REFRESHING.get().remove(this);
    }
    return refresh(stage, isCache);
  }

  /**
   * After a task has changed the value: the next one, such as its retry, gets the driver's again.
   */
  synchronized void discard() {
    State known = state;
    if (known != null) {
      state = new State(known.own(), known.value(), Map.of(), -1);
    }
  }

  @SuppressWarnings("ReferenceEquality")
  private void update(@Nullable State latest, State known, boolean isCache) {
    int stage = RunningTask.newestStage();
    ClassLoader loader = field.owner().getClassLoader();
    Object own = known.own();
    boolean isCutShort = StaticClass.of(field.owner()).isCutShort();
    StaticUpdate update =
        Driver.ask(
            new StaticUpdate.Request(
                StaticUpdate.Constant.of(field),
                own != null && hasOwnObject() ? own.getClass().getName() : null,
                known.digests(),
                isCutShort,
                isCutShort && own == null,
                latest == null,
                isCache));
    if (update.refusal() != null) {
      throw new VariableException(update.refusal());
    }
    if (takeReset(update.resets(), latest)) {
      return;
    }
    update.constants().forEach(constant -> constant.resolve(loader));
    Map<String, String> digests = new HashMap<>(known.digests());
    Map<String, @Nullable Object> values = new HashMap<>();
    update
        .changed()
        .forEach(
            (key, parcel) -> {
              digests.put(key, parcel.digest());
              values.put(
                  key,
                  parcel.open(
                      loader,
                      part ->
                          part instanceof StaticUpdate.Constant constant
                              ? constant.resolve(loader)
                              : part));
            });
    String whole = field.whole().key();
    synchronized (this) {
      if (state == latest && update.isPerTask()) {
        state = new State(own, PER_TASK, Map.of(), stage);
      } else if (state == latest) {
        reseed(update.rank());
        if (update.inPlace()) {
          digests.remove(whole);
          field.parts(true).stream()
              .filter(part -> values.containsKey(part.key()))
              .forEach(part -> set(part, values.get(part.key())));
        }
        state =
            new State(
                own,
                update.inPlace()
                    ? Scope.OWN
                    : values.containsKey(whole)
                        ? values.get(whole)
                        : known.value() == PER_TASK ? Scope.OWN : known.value(),
                digests,
                stage);
      }
    }
  }

  /**
   * Gives up what tasks have filled in here, if the driver has reset the field since the last news.
   */
  private synchronized boolean takeReset(int ofDriver, @Nullable State latest) {
    boolean isNews = ofDriver > resets && latest != null;
    resets = Math.max(resets, ofDriver);
    if (isNews && field.whole().isLazy()) {
      set(field.whole(), field.whole().unsetValue());
      state = null;
    } else if (isNews) {
      discard();
    }
    return isNews;
  }

  /**
   * In local mode all tasks draw from one generator. With one seed, each executor would repeat the
   * first one's numbers.
   */
  private void reseed(int rank) {
    for (StaticField.Part part : field.parts(hasOwnObject())) {
      if (rank > 0
          && part.value() instanceof Random generator
          && generator.getClass().equals(Random.class)) {
        generator.setSeed(new SplittableRandom(generator.nextLong() + rank).nextLong());
      }
    }
  }

  /** An object that is another field's constant is updated through that field. */
  private boolean hasOwnObject() {
    return field.isUpdatedInPlace()
        && StaticClass.constants().getOrDefault(field.value(), field).equals(field);
  }

  @SuppressWarnings("ReferenceEquality")
  private Map<String, String> ownDigests() {
    ClassLoader loader = field.owner().getClassLoader();
    // A part that holds a constant which the driver's has replaced must be replaced too.
    Function<StaticField, Object> standIn =
        home ->
            StaticUpdate.Constant.of(home).resolve(loader) == home.value()
                ? StaticUpdate.Constant.of(home)
                : "replaced";
    return field.parts(hasOwnObject()).stream()
        .collect(
            Collectors.toMap(
                StaticField.Part::key,
                part ->
                    Parcel.withoutBytes("", part.value(), field.replacing(part, standIn))
                        .digest()));
  }

  @SuppressWarnings("ReferenceEquality")
  private boolean isSame(@Nullable Object earlier, @Nullable Object now) {
    return field.whole().field().getType().isPrimitive()
        ? Objects.equals(earlier, now)
        : earlier == now;
  }

  private static void set(StaticField.Part part, @Nullable Object value) {
    try {
      part.field().setAccessible(true);
      part.field().set(part.holder(), value);
    } catch (IllegalAccessException e) {
      throw new LinkageError("An accessible field was not", e);
    }
  }
}
