package dev.kiln.spark.tasks;

import static java.util.Objects.requireNonNull;

import dev.kiln.kernel.loading.CellClassLoader;
import dev.kiln.kernel.loading.CodeGraph;
import dev.kiln.kernel.loading.HeldCode;
import dev.kiln.kernel.loading.Slot;
import dev.kiln.kernel.naming.CellNames;
import dev.kiln.kernel.runtime.StaticState;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.broadcast.Broadcast;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;

/**
 * Where a function leaves cell code for Spark, and takes the values of the notebook's variables
 * along.
 */
public final class HandOff {
  private static final Pattern RETURNS_NOTHING = Pattern.compile("(Void|Foreach)\\w+");

  /** Objects that hold no code which a function would run, or that lead to everything. */
  private static final List<Class<?>> OPAQUE =
      List.of(
          Closure.Wrapper.class,
          Broadcast.class,
          Configuration.class,
          Logger.class,
          org.apache.logging.log4j.Logger.class);

  private final HeldCode held =
      new HeldCode(
          part ->
              Parcel.isDriverOnly(part) || OPAQUE.stream().anyMatch(type -> type.isInstance(part)));
  private final Map<Slot, @Nullable Object> values = new HashMap<>();

  /** The parts of code found so far that use variables. */
  private long users;

  private @Nullable ClassLoader notebook;

  private HandOff() {}

  /**
   * The function with the current values of the variables that it can read, as an instance of
   * {@code type}.
   */
  public static @Nullable Object bind(@Nullable Object function, Class<?> type) {
    HandOff handOff = new HandOff();
    handOff.gather(function);
    return function == null || handOff.values.isEmpty()
        ? function
        : handOff.closureOf(function, type).wrap();
  }

  private Closure closureOf(Object function, Class<?> type) {
    Map<Slot, Parcel> trials = new HashMap<>();
    values.forEach(
        (variable, value) ->
            trials.put(
                variable, Parcel.withoutBytes(variable.name(), value, UnaryOperator.identity())));
    List<Slot> mutable =
        values.keySet().stream()
            .filter(
                variable ->
                    requireNonNull(trials.get(variable)).refusal() == null
                        && FrozenCopies.canChange(values.get(variable)))
            .sorted(Comparator.comparing(Variables::idOf))
            .toList();
    // The function is copied with them, as what it has captured may be part of them.
    List<@Nullable Object> together =
        Stream.concat(mutable.stream().map(values::get), Stream.of(function)).toList();
    List<@Nullable Object> frozen =
        mutable.isEmpty() ? together : FrozenCopies.of(together, requireNonNull(notebook));
    IntStream.range(0, mutable.size()).forEach(i -> values.put(mutable.get(i), frozen.get(i)));
    return new Closure(
        type,
        requireNonNull(frozen.get(mutable.size())),
        new Bindings(
            values,
            trials,
            frozen,
            RETURNS_NOTHING.matcher(type.getSimpleName()).matches(),
            users == 1));
  }

  private void gather(@Nullable Object value) {
    held.in(value)
        .forEach(
            (loader, parts) -> {
              CodeGraph.Reach reach = loader.graph().reachWithSubtypes(parts);
              reach.parts().stream()
                  .filter(CodeGraph.Part::isInitializer)
                  .forEach(initializer -> runIfItNeedsDriver(initializer, loader));
              notebook = loader;
              users += loader.graph().countUsersOfVariables(reach.parts());
              for (Slot variable : reach.variables()) {
                Object current = StaticState.valueOf(variable.fieldIn(loader), null);
                if (!values.containsKey(variable)
                    && !(current == null && loader.hasReleasedVariables())) {
                  values.put(variable, current);
                  gather(current);
                }
              }
            });
  }

  /**
   * A class's initializer that uses a variable, {@code spark} or {@code dbutils} can't wait for the
   * first task that needs the class.
   */
  private static void runIfItNeedsDriver(CodeGraph.Part initializer, CellClassLoader loader) {
    if (CellNames.isHolder(initializer.owner()) || !loader.graph().has(initializer)) {
      return;
    }
    CodeGraph.Reach reach = loader.graph().reachOf(List.of(initializer));
    if (!reach.variables().isEmpty()
        || reach.classes().stream()
            .anyMatch(
                name ->
                    name.startsWith("dev/kiln/")
                        || name.endsWith("/SparkSession")
                        || name.endsWith("SparkContext"))) {
      try {
        Class.forName(initializer.owner().replace('/', '.'), true, loader);
      } catch (ClassNotFoundException e) {
        throw new LinkageError("A cell's class is missing", e);
      }
    }
  }
}
