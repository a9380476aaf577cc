package dev.kiln.kernel.eval;

import dev.kiln.kernel.bytecode.CellNames;
import dev.kiln.kernel.bytecode.References;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import jdk.jshell.DeclarationSnippet;
import jdk.jshell.Snippet;
import org.jspecify.annotations.Nullable;

/** Tells, at the end of a cell, what its definitions left behind or can't do yet. */
final class RedefinitionNotices {
  private final Definitions definitions;
  private final References references;
  private final List<CellCodePlugin> plugins;
  private Map<String, String> namesByKey = Map.of();
  private Set<String> unusable = Set.of();

  RedefinitionNotices(
      Definitions definitions, References references, List<CellCodePlugin> plugins) {
    this.definitions = definitions;
    this.references = references;
    this.plugins = plugins;
  }

  /** What is new since the last call. */
  List<String> collect() {
    List<String> notices = new ArrayList<>();
    definitions
        .takeLost()
        .forEach(
            (name, type) ->
                notices.add(
                    name
                        + " could not be kept, as its type "
                        + type
                        + " is gone. Declare it again."));

    Set<String> unusableBefore = unusable;
    unusable =
        methodsAndTypes()
            .filter(snippet -> definitions.shell().status(snippet) != Snippet.Status.VALID)
            .map(definitions::whatIsMissing)
            .collect(Collectors.toCollection(LinkedHashSet::new));
    unusable.stream().filter(notice -> !unusableBefore.contains(notice)).forEach(notices::add);

    Map<String, String> replaced = new HashMap<>(namesByKey);
    namesByKey = currentDefinitions();
    replaced.keySet().removeAll(namesByKey.keySet());
    if (!replaced.isEmpty()) {
      for (Variable variable : definitions.variables().values()) {
        Matcher types =
            Pattern.compile("REPL[\\w.$]+")
                .matcher(TypeNames.exact(variable.field().getGenericType()));
        Stream<String> inType =
            types.results().flatMap(type -> CellNames.wrapperOf(type.group()).stream());
        outdated(variable.name(), variable.value(), inType, replaced).ifPresent(notices::add);
      }
      for (CellCodePlugin plugin : plugins) {
        plugin
            .heldValues()
            .forEach(
                (label, value) ->
                    outdated(label, value, Stream.empty(), replaced).ifPresent(notices::add));
      }
    }
    return notices;
  }

  private Optional<String> outdated(
      String label, @Nullable Object value, Stream<String> inType, Map<String, String> replaced) {
    Set<String> inValue =
        HeldDefinitions.in(
            value, part -> plugins.stream().anyMatch(plugin -> plugin.isShared(part)));
    List<String> names =
        Stream.concat(inType, inValue.stream())
            .flatMap(wrapper -> references.definitionsBehind(wrapper).stream())
            .flatMap(key -> Stream.ofNullable(replaced.get(key)))
            .distinct()
            .sorted()
            .toList();
    return names.isEmpty()
        ? Optional.empty()
        : Optional.of(
            label
                + " keeps the earlier definition of "
                + String.join(", ", names)
                + ". Run its cell again to use the new one.");
  }

  private Map<String, String> currentDefinitions() {
    Map<String, String> names = new HashMap<>();
    methodsAndTypes()
        .filter(snippet -> definitions.shell().status(snippet).isDefined())
        .forEach(snippet -> names.put(definitions.wrapperOf(snippet), snippet.name()));
    definitions
        .variables()
        .forEach((name, variable) -> names.put(References.keyOf(variable.slot()), name));
    return names;
  }

  private Stream<DeclarationSnippet> methodsAndTypes() {
    return Stream.concat(definitions.shell().methods(), definitions.shell().types());
  }
}
