package dev.kiln.spark.tasks;

import static java.util.Objects.requireNonNull;

import dev.kiln.kernel.runtime.StaticState;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import org.apache.spark.TaskContext;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;

/** What one task has read of the notebook's state. Threads that the task starts may use it too. */
final class RunningTask {
  /**
   * A static field's {@code value} in the task, for as long as the field itself holds {@code own}.
   */
  record Seen(@Nullable Object own, @Nullable Object value) {}

  private record Watch(@Nullable Object value, int fingerprint, Runnable onChange) {}

  private static final Set<RunningTask> RUNNING = ConcurrentHashMap.newKeySet();
  private static final AtomicInteger NEWEST_STAGE = new AtomicInteger();

  private final TaskContext context;
  private final Thread thread = Thread.currentThread();
  private final ClassLoader loader = thread.getContextClassLoader();
  private final Map<String, Optional<Object>> fetched = new ConcurrentHashMap<>();
  private final Map<Object, Watch> watches = new ConcurrentHashMap<>();
  private @Nullable Seen[] seenById = new Seen[0];
  private volatile boolean hasEnded;

  private RunningTask(TaskContext context) {
    this.context = context;
  }

  static void begin(TaskContext context) {
    RunningTask task = new RunningTask(context);
    NEWEST_STAGE.accumulateAndGet(context.stageId(), Math::max);
    RUNNING.add(task);
    Scope.current().setTask(task);
    context.addTaskCompletionListener((TaskCompletionListener) finished -> task.reportChanges());
  }

  static void end() {
    RunningTask task = Scope.current().ownTask;
    if (task != null) {
      task.hasEnded = true;
      RUNNING.remove(task);
      Scope.current().setTask(null);
    }
  }

  /** For an executor's thread that doesn't know its task. */
  static Optional<RunningTask> newest() {
    return RUNNING.stream().max(Comparator.comparing(RunningTask::stage));
  }

  /** Of the stages that this JVM has had a task of. */
  static int newestStage() {
    return NEWEST_STAGE.get();
  }

  int stage() {
    return context.stageId();
  }

  boolean hasEnded() {
    return hasEnded;
  }

  @Nullable Seen seen(int id) {
    @Nullable Seen[] known = seenById;
    return id < known.length ? known[id] : null;
  }

  void remember(int id, Seen seen) {
    @Nullable Seen[] known = id < seenById.length ? seenById : Arrays.copyOf(seenById, id + 16);
    known[id] = seen;
    seenById = known;
  }

  /** Has the next read of each static field look at it afresh. */
  void forgetStatics() {
    seenById = new Seen[0];
    watches.keySet().removeIf(StaticField.class::isInstance);
  }

  /** The task's own copy of what a static field holds in the kernel now. */
  @Nullable Object copyOf(Class<?> owner, String name, String label) {
    String key = owner.getName() + "." + name;
    if (!fetched.containsKey(key)) {
      Parcel parcel = Driver.ask(new Copy(owner.getName(), name, label));
      if (parcel.hasAccumulator() && !Thread.currentThread().equals(thread)) {
        throw new VariableException(
            label + " holds an accumulator, which only the task's own thread can use.");
      }
      fetched.putIfAbsent(key, Optional.ofNullable(parcel.open(loader, part -> part)));
    }
    return requireNonNull(fetched.get(key)).orElse(null);
  }

  /** Runs {@code onChange} at the task's end if the value is no longer as it is now. */
  @SuppressWarnings("ReferenceEquality")
  void watch(Object key, @Nullable Object value, Runnable onChange) {
    Watch earlier = watches.get(key);
    if (earlier == null || earlier.value() != value) {
      watches.put(key, new Watch(value, CellObjects.fingerprintOf(value), onChange));
    }
  }

  private void reportChanges() {
    watches.values().stream()
        .filter(watch -> watch.fingerprint() != CellObjects.fingerprintOf(watch.value()))
        .forEach(watch -> watch.onChange().run());
  }

  private record Copy(String owner, String name, String label) implements Driver.Question<Parcel> {
    @Override
    public Parcel answer(ClassLoader cells) throws ReflectiveOperationException {
      Class<?> type = cells.loadClass(owner);
      Object value = StaticState.valueOf(type.getDeclaredField(name), null);
      return value == null && Variables.areReleased(type)
          ? Parcel.refused(Variables.releasedMessage(label))
          : Parcel.of(label, value, UnaryOperator.identity());
    }
  }
}
