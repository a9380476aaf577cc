package dev.kiln.kernel.definitions;

import static java.util.stream.Collectors.toSet;

import dev.kiln.kernel.bytecode.Linker;
import dev.kiln.kernel.bytecode.Nest;
import dev.kiln.kernel.cell.Code;
import dev.kiln.kernel.imports.Import;
import dev.kiln.kernel.imports.Imports;
import dev.kiln.kernel.naming.CellNames;
import dev.kiln.kernel.source.CompileError;
import dev.kiln.kernel.source.CompileFailure;
import dev.kiln.kernel.source.JavaText;
import dev.kiln.kernel.source.Unit;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one {@link Batch} compiles: a segment of a cell, and the earlier definitions that name what
 * it declares.
 */
final class BatchContents {
  final Declarations declared;
  final Code code;
  final String className;
  final List<Unit> importUnits;
  final List<Unit> runnable;
  final Map<Code, Written> written = new HashMap<>();
  final CellClassSource cellClass;
  final Imports imports;

  /** Of the whole cell. */
  final @Nullable Unit lastUnit;

  /** By key: the segment's own, and the earlier ones that depend on them. */
  final Map<String, Definition> definitions = new LinkedHashMap<>();

  final Set<String> ownKeys = new HashSet<>();

  /** The nests of the types that are known to be replaced before anything is compiled. */
  final Set<String> editedTypes = new HashSet<>();

  private final Linker linker;

  /** {@code outdated} picks the earlier definitions that must be compiled again in any case. */
  BatchContents(
      CellCompiler compiler,
      Code code,
      List<Unit> segment,
      List<Unit> cell,
      Predicate<Definition> outdated) {
    this.linker = compiler.linker;
    this.declared = compiler.declarations;
    this.code = code;
    className = compiler.newClassName();
    importUnits = ofKind(segment, Unit.Kind.IMPORT);
    runnable =
        segment.stream().filter(unit -> !unit.trees().isEmpty() && !unit.isDefinition()).toList();
    runnable.forEach(
        unit -> written.put(unit.code(), Written.of(unit, edits -> {}, compiler.plugins)));
    cellClass = new CellClassSource(className, runnable, code);
    lastUnit = cell.isEmpty() ? null : cell.get(cell.size() - 1);

    List<Unit> types = ofKind(segment, Unit.Kind.TYPE);
    imports =
        declared
            .imports()
            .then(importsOf(importUnits), types.stream().map(Unit::name).collect(toSet()));
    Optional<String> packageName = packageOf(cell);
    List<Import> fileImports =
        packageName.isPresent() ? importsOf(ofKind(cell, Unit.Kind.IMPORT)) : List.of();
    segment.stream()
        .filter(Unit::isDefinition)
        .map(
            unit ->
                Definition.of(
                    unit,
                    cell,
                    packageName.orElse(CellNames.PACKAGE),
                    imports,
                    fileImports,
                    compiler.plugins))
        .forEach(this::addOwn);
    declared.all().stream()
        .filter(outdated)
        .forEach(earlier -> definitions.putIfAbsent(earlier.key(), earlier));
    addDependents(variableNames().collect(toSet()));
  }

  Stream<String> variableNames() {
    return cellClass.variables().map(variable -> variable.getName().toString());
  }

  Set<String> explicitVariableNames() {
    return cellClass
        .variables()
        .filter(variable -> !CellClassSource.isInferred(variable))
        .map(variable -> variable.getName().toString())
        .collect(toSet());
  }

  private void addOwn(Definition definition) {
    definitions.put(definition.key(), definition);
    ownKeys.add(definition.key());
    boolean isEdited =
        declared
            .earlier(definition)
            .filter(earlier -> !compactText(earlier).equals(compactText(definition)))
            .isPresent();
    if (definition.isType()
        && (isEdited || declared.withCarriedStatics().contains(definition.nestName()))) {
      editedTypes.add(definition.nestName());
    }
  }

  private void addDependents(Set<String> variables) {
    Set<String> names =
        definitions.values().stream()
            .map(Definition::name)
            .collect(Collectors.toCollection(HashSet::new));
    // What waits is tried again where it is used, as a library may have been added since.
    Set<String> mentioned =
        declared.reasonsToWait().isEmpty() ? Set.of() : JavaText.words(code.text());
    for (int known = -1; known < definitions.size(); ) {
      known = definitions.size();
      for (Definition earlier : declared.all()) {
        boolean waits = declared.isWaiting(earlier);
        Set<String> used =
            waits
                ? earlier.names()
                : linker.current(earlier.nestName()).map(Nest::variables).orElse(Set.of());
        boolean depends =
            !Collections.disjoint(earlier.names(), names)
                || !Collections.disjoint(used, variables)
                || (waits && (!importUnits.isEmpty() || mentioned.contains(earlier.name())));
        if (depends
            && definitions.putIfAbsent(
                    earlier.key(), waits ? earlier.withImports(imports) : earlier)
                == null) {
          names.add(earlier.name());
        }
      }
    }
  }

  private static String compactText(Definition definition) {
    return JavaText.compact(definition.written().code().text());
  }

  private static List<Unit> ofKind(List<Unit> units, Unit.Kind kind) {
    return units.stream().filter(unit -> unit.kind() == kind).toList();
  }

  private static List<Import> importsOf(List<Unit> units) {
    return units.stream().flatMap(unit -> Import.allIn(unit.code().text())).toList();
  }

  private static Optional<String> packageOf(List<Unit> cell) {
    List<Unit> lines = ofKind(cell, Unit.Kind.PACKAGE);
    List<String> names =
        lines.stream()
            .map(unit -> JavaText.compact(unit.code().text()).replaceAll("^package|;$", ""))
            .distinct()
            .toList();
    if (names.size() > 1 || !names.stream().allMatch(javax.lang.model.SourceVersion::isName)) {
      Code last = lines.get(lines.size() - 1).code();
      throw new CompileFailure(
          List.of(
              new CompileError(
                  last.at(0),
                  "",
                  "A cell can have one package, such as com.example. Give each file a cell of its own.")),
          last.text());
    }
    return names.stream().findFirst();
  }
}
