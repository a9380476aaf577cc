package dev.kiln.kernel.definitions;

import static java.util.stream.Collectors.toSet;

import com.sun.source.tree.VariableTree;
import dev.kiln.kernel.bytecode.CompilerView;
import dev.kiln.kernel.bytecode.Linker;
import dev.kiln.kernel.bytecode.Nest;
import dev.kiln.kernel.compile.Compilation;
import dev.kiln.kernel.naming.CellNames;
import dev.kiln.kernel.source.CompileError;
import dev.kiln.kernel.source.CompileFailure;
import dev.kiln.kernel.source.GeneratedSource;
import dev.kiln.kernel.source.Unit;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * One segment of a cell on its way through javac. Each attempt that doesn't succeed teaches the
 * next one something, or fails the cell.
 */
final class Batch {
  private final CellCompiler compiler;
  private final BatchContents contents;
  private final Lessons lessons;
  private final Set<String> replacedTypes;
  private List<Compilation.Problem> problems = List.of();
  private List<GeneratedSource> lastSources = List.of();

  Batch(CellCompiler compiler, BatchContents contents) {
    this.compiler = compiler;
    this.contents = contents;
    lessons = new Lessons(contents);
    replacedTypes = new HashSet<>(contents.editedTypes);
  }

  boolean hasDefinitions() {
    return !contents.definitions.isEmpty();
  }

  CellCompiler.Compiled compile() {
    while (true) {
      CompilerView view = view();
      Optional<Map<String, InferredTypes.Inferred>> inferred = inferTypes(view);
      if (inferred.isEmpty()) {
        continue;
      }
      BatchSources sources = sourcesWith(contents.variableNames().collect(toSet()));
      Optional<Map<String, Compilation.CompiledClass>> classes =
          javac(
              contents.cellClass.forRunning(
                  sources.cellImports(), lessons::editsOf, inferred.get(), lessons.valued),
              sources,
              view,
              Compilation::compile);
      if (classes.isEmpty()) {
        lessons.learnFrom(problems);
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

  void analyze(Consumer<Compilation> work) {
    BatchSources sources = sourcesWith(contents.explicitVariableNames());
    javac(
        contents.cellClass.forAnalysis(sources.cellImports(), lessons::editsOf, true),
        sources,
        view(),
        compilation -> {
          work.accept(compilation);
          return compilation;
        });
  }

  /** Empty if it has learnt something, and the attempt must begin again. */
  private Optional<Map<String, InferredTypes.Inferred>> inferTypes(CompilerView view) {
    if (contents.cellClass.variables().noneMatch(CellClassSource::isInferred)) {
      return Optional.of(Map.of());
    }
    BatchSources sources = sourcesWith(contents.explicitVariableNames());
    GeneratedSource source =
        contents.cellClass.forAnalysis(sources.cellImports(), lessons::editsOf, false);
    Map<String, InferredTypes.Inferred> types =
        javac(
            source,
            sources,
            view,
            analysis -> InferredTypes.in(analysis.analyze().get(0), analysis.task()));
    // Any other error either comes again, or is one that only local variables have.
    List<Compilation.Problem> ofVar =
        problems.stream()
            .filter(
                problem ->
                    source.equals(problem.source())
                        && problem.error().code().equals("compiler.err.cant.infer.local.var.type"))
            .toList();
    if (!ofVar.isEmpty()) {
      lessons.learnFrom(ofVar);
      return Optional.empty();
    }
    return Optional.of(types);
  }

  private CompilerView view() {
    Set<String> inSource = lessons.compiling().map(Definition::nestName).collect(toSet());
    Set<String> replaced = new HashSet<>(replacedTypes);
    contents.definitions.values().stream()
        .map(Definition::nestName)
        .filter(nest -> !inSource.contains(nest))
        .forEach(replaced::add);
    return compiler.linker.view(inSource, replaced);
  }

  /** The new variable would read as null in its own initializer, where the old one was meant. */
  private void refuseSelfReference(
      Map<String, Compilation.CompiledClass> classes, CompilerView view, Set<String> changed) {
    for (Unit unit : contents.runnable) {
      for (VariableTree variable : unit.variables()) {
        String name = variable.getName().toString();
        Variable earlier = contents.declared.variables().get(name);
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
      lessons
          .compiling()
          .filter(definition -> names.contains(definition.name()))
          .forEach(definition -> names.addAll(definition.freeNames()));
    }
    return names.contains(variable);
  }

  private CellCompiler.Compiled commit(
      Map<String, Compilation.CompiledClass> classes, CompilerView view, Set<String> changed) {
    Set<String> untouched =
        lessons
            .compiling()
            .filter(
                definition -> definition.isType() && !contents.ownKeys.contains(definition.key()))
            .map(Definition::nestName)
            .collect(toSet());
    Linker.Linked linked = compiler.linker.link(classes, view, changed, untouched::contains);
    // A type that was replaced has moved to another package.
    if (!replacedTypes.isEmpty()
        || !lessons.reasonsToWait.isEmpty()
        || classes.keySet().stream()
            .anyMatch(name -> !CellNames.packageOf(name).equals(CellNames.PACKAGE))) {
      compiler.javac.forget();
    }
    contents.declared.withCarriedStatics().removeAll(changed);
    contents.declared.withCarriedStatics().addAll(linked.withCarriedStatics());
    contents.declared.setImports(contents.imports);
    for (Definition definition : contents.definitions.values()) {
      contents.declared.put(
          definition,
          contents.ownKeys.contains(definition.key()),
          lessons.reasonsToWait.get(definition.key()));
      if (!classes.containsKey(definition.nestName())) {
        compiler.linker.retire(definition.nestName());
      }
    }
    return new CellCompiler.Compiled(
        contents.className,
        contents.cellClass.steps(),
        linked.slots(),
        lastSources,
        linked.resetFields());
  }

  private BatchSources sourcesWith(Set<String> ownVariables) {
    return new BatchSources(contents, lessons, compiler.libraries, ownVariables);
  }

  private <T> T javac(
      GeneratedSource ofCell,
      BatchSources others,
      CompilerView view,
      Function<Compilation, T> work) {
    return compiler.javac.run(
        others.with(ofCell),
        view::classesIn,
        compilation -> {
          T result = work.apply(compilation);
          problems = compilation.problems();
          lastSources = compilation.sources();
          return result;
        });
  }
}
