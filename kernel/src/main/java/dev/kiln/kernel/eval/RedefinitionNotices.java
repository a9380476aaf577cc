package dev.kiln.kernel.eval;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.kiln.kernel.definitions.CellCompiler;
import dev.kiln.kernel.definitions.Declarations;
import dev.kiln.kernel.definitions.TypeNames;
import dev.kiln.kernel.definitions.Variable;
import dev.kiln.kernel.loading.CellClassLoader;
import dev.kiln.kernel.loading.CodeGraph;
import dev.kiln.kernel.loading.HeldCode;
import dev.kiln.kernel.loading.Slot;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tells, at the end of a cell, what its definitions have left behind or can't do yet. */
final class RedefinitionNotices {
  private final CellCompiler compiler;
  private final CellClassLoader loader;
  private final List<CellCodePlugin> plugins;
  private Map<String, String> namesByNest = Map.of();
  private Set<Slot> slots = Set.of();
  private Set<String> reasonsToWait = Set.of();
  private Set<String> replacedClasses = Set.of();

  RedefinitionNotices(CellCompiler compiler, CellClassLoader loader, List<CellCodePlugin> plugins) {
    this.compiler = compiler;
    this.loader = loader;
    this.plugins = plugins;
  }

  /** What is new since the last call. */
  List<String> collect() {
    Declarations declared = compiler.declarations();
    List<String> notices = new ArrayList<>(declared.reasonsToWait());
    notices.removeAll(reasonsToWait);
    reasonsToWait = Set.copyOf(declared.reasonsToWait());

    Map<String, String> replacedNests = new HashMap<>(namesByNest);
    namesByNest = compiler.namesByNest();
    replacedNests.keySet().removeAll(namesByNest.keySet());
    Set<Slot> replacedSlots = new HashSet<>(slots);
    slots = declared.variables().values().stream().map(Variable::slot).collect(toSet());
    replacedSlots.removeIf(
        slot -> slots.contains(slot) || !loader.graph().isUsedOutsideStatements(slot));
    Set<String> rebuilt = new HashSet<>(loader.shared().reloads().replaced());
    rebuilt.removeAll(replacedClasses);
    replacedClasses = loader.shared().reloads().replaced();
    if (replacedNests.isEmpty() && replacedSlots.isEmpty() && rebuilt.isEmpty()) {
      return notices;
    }

    BiConsumer<String, CodeGraph.Reach> review =
        (label, reach) -> {
          Stream<String> definitions =
              replacedNests.entrySet().stream()
                  .filter(
                      nest ->
                          reach.parts().stream()
                              .anyMatch(
                                  part -> (part.owner() + "$").startsWith(nest.getKey() + "$")))
                  .map(Map.Entry::getValue);
          Stream<String> variables =
              reach.variables().stream().filter(replacedSlots::contains).map(Slot::name);
          String names =
              Stream.of(
                      definitions,
                      variables,
                      reach.classes().stream()
                          .filter(rebuilt::contains)
                          .map(name -> name.replaceAll(".*/|\\$.*", "")))
                  .flatMap(each -> each)
                  .distinct()
                  .sorted()
                  .collect(joining(", "));
          if (!names.isEmpty()) {
            notices.add(
                label
                    + " keeps the earlier definition of "
                    + names
                    + ". Run its cell again to use the new one.");
          }
        };
    declared
        .variables()
        .forEach(
            (name, variable) ->
                review.accept(
                    name,
                    reachOf(
                        variable.value(), TypeNames.classesIn(variable.field().getGenericType()))));
    plugins.forEach(
        plugin ->
            plugin
                .heldValues()
                .forEach((label, value) -> review.accept(label, reachOf(value, Stream.empty()))));
    return notices;
  }

  private CodeGraph.Reach reachOf(@Nullable Object value, Stream<String> inType) {
    HeldCode held =
        new HeldCode(part -> plugins.stream().anyMatch(plugin -> plugin.isShared(part)));
    List<String> classesInType = inType.toList();
    CodeGraph.Reach reach =
        loader
            .graph()
            .reachOf(
                Stream.concat(
                        classesInType.stream().map(CodeGraph.Part::instancesOf),
                        held.in(value).getOrDefault(loader, Set.of()).stream())
                    .toList());
    reach.classes().addAll(classesInType);
    held.classesMet().forEach(reach.classes()::add);
    return reach;
  }
}
