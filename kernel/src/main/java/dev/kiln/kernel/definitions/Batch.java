package dev.kiln.kernel.definitions;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import com.sun.source.tree.ExpressionStatementTree;
import com.sun.source.tree.SwitchTree;
import com.sun.source.tree.VariableTree;
import dev.kiln.kernel.bytecode.CompilerView;
import dev.kiln.kernel.bytecode.Linker;
import dev.kiln.kernel.bytecode.Nest;
import dev.kiln.kernel.cell.CellNames;
import dev.kiln.kernel.cell.Code;
import dev.kiln.kernel.cell.Location;
import dev.kiln.kernel.compile.Compilation;
import dev.kiln.kernel.imports.Import;
import dev.kiln.kernel.imports.ImportWriter;
import dev.kiln.kernel.imports.Imports;
import dev.kiln.kernel.imports.NotebookNames;
import dev.kiln.kernel.source.CompileError;
import dev.kiln.kernel.source.CompileFailure;
import dev.kiln.kernel.source.GeneratedSource;
import dev.kiln.kernel.source.JavaText;
import dev.kiln.kernel.source.SourceEdits;
import dev.kiln.kernel.source.Unit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One segment of a cell on its way through javac, with the earlier definitions that name what it
 * declares. Each attempt that doesn't succeed teaches the next one something, or fails the cell.
 */
final class Batch {
  private static final Pattern SYMBOL =
      Pattern.compile("symbol:\\s+(\\w+ (?:<.*>)?([^\\s(]+).*)|(package (\\S+)) does not exist");

  private static final String IMPORT_UNIT = "$Import";

  private final CellCompiler compiler;
  private final Declarations declared;
  private final Code code;
  private final String className;
  private final List<Unit> importUnits;
  private final List<Unit> runnable;
  private final Map<Code, Written> written = new HashMap<>();
  private final CellClassSource cellClass;
  private final Imports imports;

  /** By key: the segment's own, and the earlier ones that depend on them. */
  private final Map<String, Definition> definitions = new LinkedHashMap<>();

  private final Set<String> ownKeys = new HashSet<>();

  // What the attempts so far have taught.
  private final Map<String, String> reasonsToWait = new HashMap<>();
  private final Set<String> replacedTypes = new HashSet<>();
  private final Set<Code> withoutPlugins = new HashSet<>();
  private final Set<Code> importsThatWait = new HashSet<>();
  private @Nullable Unit valued;

  /**
   * {@code failedVariables} are names that no longer mean what earlier definitions were compiled
   * with.
   */
  Batch(
      CellCompiler compiler,
      Code code,
      List<Unit> segment,
      List<Unit> cell,
      Set<String> failedVariables) {
    this.compiler = compiler;
    this.declared = compiler.declarations;
    this.code = code;
    className = compiler.newClassName();
    importUnits = ofKind(segment, Unit.Kind.IMPORT);
    runnable =
        segment.stream().filter(unit -> !unit.trees().isEmpty() && !unit.isDefinition()).toList();
    runnable.forEach(
        unit -> written.put(unit.code(), Written.of(unit, edits -> {}, compiler.plugins)));
    cellClass = new CellClassSource(className, runnable, code);
    valued =
        runnable.stream()
            .filter(unit -> unit.equals(cell.get(cell.size() - 1)) && mayHaveValue(unit))
            .findAny()
            .orElse(null);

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
    addDependents(Stream.concat(variableNames(), failedVariables.stream()).collect(toSet()));
  }

  boolean hasDefinitions() {
    return !definitions.isEmpty();
  }

  CellCompiler.Compiled compile() {
    while (true) {
      CompilerView view = view();
      Optional<Map<String, InferredTypes.Inferred>> inferred = inferTypes(view);
      if (inferred.isEmpty()) {
        continue;
      }
      ImportWriter writer = importWriter(variableNames().collect(toSet()));
      Compilation compilation =
          begin(
              cellClass.forRunning(cellImports(writer), this::editsOf, inferred.get(), valued),
              writer,
              view);
      Optional<Map<String, Compilation.CompiledClass>> classes = compilation.compile();
      if (classes.isEmpty()) {
        learnFrom(compilation.problems());
        continue;
      }
      Set<String> changed = compiler.linker.changedIn(classes.get(), view, replacedTypes);
      // Variables of a changed type have the earlier one, which javac must be told.
      if (!replacedTypes.addAll(
          changed.stream()
              .filter(nest -> compiler.linker.current(nest).filter(Nest::isType).isPresent())
              .toList())) {
        refuseSelfReference(classes.get(), view, changed);
        return commit(classes.get(), view, changed);
      }
    }
  }

  Compilation forAnalysis() {
    ImportWriter writer = importWriter(explicitVariableNames());
    return begin(cellClass.forAnalysis(cellImports(writer), this::editsOf, true), writer, view());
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
      replacedTypes.add(definition.nestName());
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
                : compiler.linker.current(earlier.nestName()).map(Nest::variables).orElse(Set.of());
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

  /** Empty if it has learnt something, and the attempt must begin again. */
  private Optional<Map<String, InferredTypes.Inferred>> inferTypes(CompilerView view) {
    if (cellClass.variables().noneMatch(CellClassSource::isInferred)) {
      return Optional.of(Map.of());
    }
    ImportWriter writer = importWriter(explicitVariableNames());
    GeneratedSource source = cellClass.forAnalysis(cellImports(writer), this::editsOf, false);
    Compilation analysis = begin(source, writer, view);
    Map<String, InferredTypes.Inferred> types =
        InferredTypes.in(analysis.analyze().get(0), analysis.task());
    // Any other error either comes again, or is one that only local variables have.
    List<Compilation.Problem> ofVar =
        analysis.problems().stream()
            .filter(
                problem ->
                    source.equals(problem.source())
                        && problem.error().code().equals("compiler.err.cant.infer.local.var.type"))
            .toList();
    if (!ofVar.isEmpty()) {
      learnFrom(ofVar);
      return Optional.empty();
    }
    return Optional.of(types);
  }

  /**
   * The cell's class comes first. Each import has a unit of its own, since the others get only
   * those that they use.
   */
  private Compilation begin(GeneratedSource ofCell, ImportWriter writer, CompilerView view) {
    List<GeneratedSource> sources = new ArrayList<>(List.of(ofCell));
    for (Unit unit : importUnits) {
      if (importsThatWait.contains(unit.code())) {
        continue;
      }
      GeneratedSource source =
          new GeneratedSource(IMPORT_UNIT, unit.code()).add("package " + CellNames.PACKAGE + "; ");
      Optional<Import> changed =
          Import.parse(unit.code().text())
              .filter(each -> !writer.qualified(each).equals(each))
              .map(writer::qualified);
      sources.add(
          changed.isPresent()
              ? source.add(changed.get().toString())
              : source.add(unit.code()).add(unit.endsInSemicolon() ? "" : ";"));
    }
    compiling()
        .collect(
            Collectors.groupingBy(Definition::className, LinkedHashMap::new, Collectors.toList()))
        .values()
        .forEach(members -> sources.add(sourceOf(members, writer)));
    return compiler.javac.begin(sources, view::classesIn);
  }

  private GeneratedSource sourceOf(List<Definition> members, ImportWriter writer) {
    // The segment's own come first, and have the latest imports.
    Definition first = members.get(0);
    Set<String> words =
        members.stream().flatMap(member -> member.names().stream()).collect(toSet());
    String simpleName = first.className().substring(first.packageName().length() + 1);
    GeneratedSource source =
        new GeneratedSource(simpleName, first.written().code())
            .add(
                "package "
                    + first.packageName()
                    + "; "
                    + writer.write(
                        first.imports(),
                        words,
                        first.packageName(),
                        first.fileImports(),
                        simpleName));
    source.add(first.isType() ? "\n" : " public final class " + simpleName + " {\n");
    members.forEach(
        member -> source.add(member.written().code(), editsOf(member.written())).add("\n"));
    return source.add(first.isType() ? "" : "}");
  }

  private String cellImports(ImportWriter writer) {
    Set<String> words =
        runnable.stream()
            .flatMap(unit -> JavaText.words(unit.code().text()).stream())
            .collect(toSet());
    return writer.write(imports, words, CellNames.PACKAGE, List.of(), className);
  }

  /** {@code ownVariables} are the fields of the cell's class. */
  private ImportWriter importWriter(Set<String> ownVariables) {
    Map<String, List<String>> types = new HashMap<>();
    Map<String, String> methods = new HashMap<>();
    Stream<Definition> earlier =
        declared.usable().filter(definition -> !definitions.containsKey(definition.key()));
    Stream.concat(
            earlier,
            compiling()
                .sorted(Comparator.comparing(definition -> ownKeys.contains(definition.key()))))
        .forEach(
            definition -> {
              if (definition.isType()) {
                types
                    .computeIfAbsent(definition.name(), unused -> new ArrayList<>())
                    .add(0, definition.className());
              } else {
                methods.put(definition.name(), definition.className());
              }
            });
    Function<String, Stream<String>> variableHolder =
        name ->
            (ownVariables.contains(name)
                    ? Stream.of(className)
                    : Stream.ofNullable(declared.variables().get(name))
                        .map(variable -> variable.slot().holder()))
                .map(holder -> CellNames.PACKAGE + "." + holder);
    return new ImportWriter(
        new NotebookNames(
            name -> types.getOrDefault(name, List.of()),
            name ->
                Stream.concat(variableHolder.apply(name), Stream.ofNullable(methods.get(name)))
                    .toList()),
        compiler.libraries);
  }

  private CompilerView view() {
    Set<String> inSource = compiling().map(Definition::nestName).collect(toSet());
    Set<String> replaced = new HashSet<>(replacedTypes);
    definitions.values().stream()
        .map(Definition::nestName)
        .filter(nest -> !inSource.contains(nest))
        .forEach(replaced::add);
    return compiler.linker.view(inSource, replaced);
  }

  /** Changes what the next attempt does, or else fails the cell. */
  private void learnFrom(List<Compilation.Problem> problems) {
    List<CompileError> errors = problems.stream().map(Compilation.Problem::error).toList();
    List<CompileError> ofImports =
        problems.stream()
            .filter(
                problem ->
                    problem.source() != null
                        && problem.source().getName().equals("/" + IMPORT_UNIT + ".java"))
            .map(Compilation.Problem::error)
            .toList();
    if (!ofImports.isEmpty()) {
      for (CompileError error : ofImports) {
        importsThatWait.add(
            importUnits.stream()
                .filter(unit -> unit.code().contains(error.place()) && mayWait(unit, error))
                .findFirst()
                .orElseThrow(() -> failure(ofImports))
                .code());
      }
      return;
    }
    Stream<Written> all =
        Stream.concat(written.values().stream(), compiling().map(Definition::written));
    if (withoutPlugins.addAll(
        all.filter(each -> each.isEditedByPlugins() && !errorsIn(each, errors).isEmpty())
            .map(Written::code)
            .toList())) {
      return;
    }
    List<Definition> broken =
        compiling()
            .filter(definition -> !errorsIn(definition.written(), errors).isEmpty())
            .toList();
    if (!broken.isEmpty()) {
      broken.forEach(definition -> setAside(definition, errorsIn(definition.written(), errors)));
      return;
    }
    if (valued != null
        && valued.kind() == Unit.Kind.STATEMENT
        && !errorsIn(requireNonNull(written.get(valued.code())), errors).isEmpty()) {
      // It may be a call of a void method.
      valued = null;
      return;
    }
    throw failure(errors);
  }

  /**
   * The files of a program may be pasted in any order. The types that use such an import then wait.
   */
  private boolean mayWait(Unit importUnit, CompileError error) {
    return error.code().matches(".*(doesnt\\.exist|cant\\.resolve.*)")
        && runnable.isEmpty()
        && Import.parse(importUnit.code().text())
            .filter(
                each ->
                    !each.isStatic()
                        && definitions.values().stream()
                            .anyMatch(
                                definition ->
                                    definition.fileImports().contains(each)
                                        && definition.names().contains(each.member())))
            .isPresent();
  }

  /** A definition waits if a later cell could mend it, or if it was an earlier cell's. */
  private void setAside(Definition definition, List<CompileError> errors) {
    List<String> missing =
        errors.stream()
            .filter(CompileError::isMissingName)
            .flatMap(error -> symbolOf(error, 1).stream())
            .distinct()
            .toList();
    if (missing.isEmpty() && ownKeys.contains(definition.key())) {
      throw failure(errors);
    }
    reasonsToWait.put(
        definition.key(),
        definition.name()
            + (missing.isEmpty()
                ? " no longer compiles: "
                    + CellNames.plain(errors.get(0).message()).lines().findFirst().orElse("")
                : " can't be used until this is declared: " + String.join(", ", missing)));
  }

  private RuntimeException failure(List<CompileError> errors) {
    List<CompileError> inOrder =
        errors.stream()
            .sorted(Comparator.comparing(error -> error.place().offset()))
            .map(this::withReasonToWait)
            .toList();
    Location first = inOrder.get(0).place();
    Stream<Code> units =
        Stream.concat(
            written.keySet().stream(),
            definitions.values().stream().map(definition -> definition.written().code()));
    return new CompileFailure(
        inOrder, units.filter(unit -> unit.contains(first)).map(Code::text).findFirst().orElse(""));
  }

  private CompileError withReasonToWait(CompileError error) {
    Optional<String> name = error.isMissingName() ? symbolOf(error, 2) : Optional.empty();
    return Stream.concat(definitions.values().stream(), declared.all().stream())
        .filter(definition -> name.equals(Optional.of(definition.name())))
        .flatMap(
            definition ->
                (definitions.containsKey(definition.key())
                        ? Optional.ofNullable(reasonsToWait.get(definition.key()))
                        : declared.reasonToWait(definition))
                    .stream())
        .findFirst()
        .map(reason -> new CompileError(error.place(), error.code(), reason))
        .orElse(error);
  }

  /** The new variable would read as null in its own initializer, where the old one was meant. */
  private void refuseSelfReference(
      Map<String, Compilation.CompiledClass> classes, CompilerView view, Set<String> changed) {
    for (Unit unit : runnable) {
      for (VariableTree variable : unit.variables()) {
        String name = variable.getName().toString();
        Variable earlier = declared.variables().get(name);
        if (earlier != null
            && variable.getInitializer() != null
            && leadsTo(unit.freeNames(), name)
            && !earlier.slot().equals(compiler.linker.slotsOf(classes, view, changed).get(name))) {
          throw new CompileFailure(
              List.of(
                  new CompileError(
                      unit.code().at(0),
                      "",
                      name
                          + " can't change its type in a declaration that uses it. Give the new variable another name.")),
              unit.code().text());
        }
      }
    }
  }

  private boolean leadsTo(Set<String> used, String variable) {
    Set<String> names = new HashSet<>(used);
    for (int known = -1; known < names.size(); ) {
      known = names.size();
      compiling()
          .filter(definition -> names.contains(definition.name()))
          .forEach(definition -> names.addAll(definition.freeNames()));
    }
    return names.contains(variable);
  }

  private CellCompiler.Compiled commit(
      Map<String, Compilation.CompiledClass> classes, CompilerView view, Set<String> changed) {
    Set<String> untouched =
        compiling()
            .filter(definition -> definition.isType() && !ownKeys.contains(definition.key()))
            .map(Definition::nestName)
            .collect(toSet());
    Linker.Linked linked = compiler.linker.link(classes, view, changed, untouched::contains);
    declared.withCarriedStatics().removeAll(changed);
    declared.withCarriedStatics().addAll(linked.withCarriedStatics());
    declared.setImports(imports);
    for (Definition definition : definitions.values()) {
      declared.put(
          definition, ownKeys.contains(definition.key()), reasonsToWait.get(definition.key()));
      if (!classes.containsKey(definition.nestName())) {
        compiler.linker.retire(definition.nestName());
      }
    }
    return new CellCompiler.Compiled(
        className, cellClass.steps(), linked.slots(), linked.resetFields());
  }

  private Stream<Definition> compiling() {
    return definitions.values().stream()
        .filter(definition -> !reasonsToWait.containsKey(definition.key()));
  }

  private Stream<String> variableNames() {
    return cellClass.variables().map(variable -> variable.getName().toString());
  }

  private Set<String> explicitVariableNames() {
    return cellClass
        .variables()
        .filter(variable -> !CellClassSource.isInferred(variable))
        .map(variable -> variable.getName().toString())
        .collect(toSet());
  }

  private SourceEdits editsOf(Unit unit) {
    return editsOf(requireNonNull(written.get(unit.code())));
  }

  private SourceEdits editsOf(Written unit) {
    return withoutPlugins.contains(unit.code()) ? unit.edits() : unit.withPlugins();
  }

  private static boolean mayHaveValue(Unit unit) {
    return !unit.endsInSemicolon()
        && (unit.kind() == Unit.Kind.EXPRESSION
            || unit.tree() instanceof ExpressionStatementTree
            || unit.tree() instanceof SwitchTree);
  }

  private static List<CompileError> errorsIn(Written unit, List<CompileError> errors) {
    return errors.stream().filter(error -> unit.code().contains(error.place())).toList();
  }

  /** Group 1 is the missing symbol with its kind, and group 2 its name. */
  private static Optional<String> symbolOf(CompileError error, int group) {
    return SYMBOL
        .matcher(CellNames.plain(error.message()))
        .results()
        .findFirst()
        .map(found -> requireNonNullElse(found.group(group), found.group(group + 2)));
  }

  private static String compactText(Definition definition) {
    return JavaText.compact(definition.written().code().text());
  }

  private static List<Unit> ofKind(List<Unit> units, Unit.Kind kind) {
    return units.stream().filter(unit -> unit.kind() == kind).toList();
  }

  private static List<Import> importsOf(List<Unit> units) {
    return units.stream().flatMap(unit -> Import.parse(unit.code().text()).stream()).toList();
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
