package dev.kiln.spark.tasks;

import dev.kiln.kernel.cell.CellNames;
import dev.kiln.kernel.loading.CellClassLoader;
import dev.kiln.kernel.loading.CodeGraph;
import dev.kiln.kernel.loading.HeldCode;
import dev.kiln.kernel.loading.Slot;
import dev.kiln.kernel.runtime.StaticState;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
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
        : new Closure(
                type,
                function,
                new Bindings(
                    handOff.values,
                    RETURNS_NOTHING.matcher(type.getSimpleName()).matches(),
                    handOff.users == 1))
            .wrap();
  }

  private void gather(@Nullable Object value) {
    held.in(value)
        .forEach(
            (loader, parts) -> {
              CodeGraph.Reach reach = loader.graph().reachWithSubtypes(parts);
              reach.parts().stream()
                  .filter(CodeGraph.Part::isInitializer)
                  .forEach(initializer -> runIfItNeedsDriver(initializer, loader));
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
