package dev.kiln.kernel.definitions;

import static java.util.Objects.requireNonNull;

import dev.kiln.kernel.imports.Imports;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a notebook's cells have declared so far. */
public final class Declarations {
  private final Map<String, Definition> definitions = new LinkedHashMap<>();
  private final Map<String, String> reasonsToWait = new LinkedHashMap<>();
  private final Map<String, Variable> variables = new LinkedHashMap<>();

  /**
   * The nests that have taken over earlier static fields. Running their cell again sets them up
   * anew.
   */
  private final Set<String> withCarriedStatics = new HashSet<>();

  private Imports imports;

  public Declarations(Imports imports) {
    this.imports = imports;
  }

  public Imports imports() {
    return imports;
  }

  public Map<String, Variable> variables() {
    return variables;
  }

  /** Why each method or type that doesn't compile can't be used. */
  public Collection<String> reasonsToWait() {
    return reasonsToWait.values();
  }

  /** The same, by the definition. */
  public Map<Definition, String> waiting() {
    Map<Definition, String> waiting = new LinkedHashMap<>();
    reasonsToWait.forEach(
        (key, reason) -> waiting.put(requireNonNull(definitions.get(key)), reason));
    return waiting;
  }

  /** Those that can be used, oldest first. */
  public Stream<Definition> usable() {
    return definitions.values().stream().filter(definition -> !isWaiting(definition));
  }

  Collection<Definition> all() {
    return definitions.values();
  }

  Optional<Definition> earlier(Definition definition) {
    return Optional.ofNullable(definitions.get(definition.key()));
  }

  boolean isWaiting(Definition definition) {
    return reasonsToWait.containsKey(definition.key());
  }

  Optional<String> reasonToWait(Definition definition) {
    return Optional.ofNullable(reasonsToWait.get(definition.key()));
  }

  Set<String> withCarriedStatics() {
    return withCarriedStatics;
  }

  void setImports(Imports later) {
    imports = later;
  }

  /** {@code isNew} makes it the latest, which its simple name then means. */
  void put(Definition definition, boolean isNew, @Nullable String reasonToWait) {
    if (isNew) {
      definitions.remove(definition.key());
    }
    definitions.put(definition.key(), definition);
    reasonsToWait.compute(definition.key(), (key, earlier) -> reasonToWait);
  }
}
