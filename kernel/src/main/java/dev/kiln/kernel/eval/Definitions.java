package dev.kiln.kernel.eval;

import dev.kiln.kernel.bytecode.CellClasses;
import dev.kiln.kernel.bytecode.CellNames;
import dev.kiln.kernel.bytecode.VariableSlots;
import dev.kiln.kernel.cell.CellFailure;
import dev.kiln.kernel.cell.Code;
import dev.kiln.kernel.cell.FailedAt;
import dev.kiln.kernel.cell.Interruption;
import java.io.File;
import java.lang.reflect.Field;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import jdk.jshell.DeclarationSnippet;
import jdk.jshell.Diag;
import jdk.jshell.JShell;
import jdk.jshell.MethodSnippet;
import jdk.jshell.Snippet;
import jdk.jshell.SnippetEvent;
import jdk.jshell.TypeDeclSnippet;
import jdk.jshell.VarSnippet;
import jdk.jshell.spi.ExecutionControl;
import jdk.jshell.spi.ExecutionControlProvider;
import jdk.jshell.spi.ExecutionEnv;
import org.jspecify.annotations.Nullable;

/**
 * What the cells so far have declared, held in JShell. Compiling through here never costs a
 * definition or a value: one that a refused snippet displaced is put back, and a variable whose
 * type was redefined stays on the type that it has.
 */
final class Definitions {
  private final CellClasses classes;
  private final SourceLines lines;
  private final JShell shell;
  private final NavigableMap<String, List<Path>> jarsByPackage = new TreeMap<>();
  private final Map<String, Variable> variables = new LinkedHashMap<>();
  private final Set<String> newWrappers = new HashSet<>();
  private final Map<String, String> lost = new LinkedHashMap<>();

  Definitions(CellClasses classes, SourceLines lines, Path replacedTypes) {
    this.classes = classes;
    this.lines = lines;
    classes.onLoad(
        batch ->
            batch.keySet().forEach(name -> CellNames.wrapperOf(name).ifPresent(newWrappers::add)));
    ExecutionControlProvider provider =
        new ExecutionControlProvider() {
          @Override
          public String name() {
            return "kiln";
          }

          @Override
          public ExecutionControl generate(ExecutionEnv env, Map<String, String> parameters) {
            return classes;
          }
        };
    shell =
        JShell.builder()
            .executionEngine(provider, Map.of())
            .fileManager(standard -> new LibraryFiles(standard, jarsByPackage))
            .compilerOptions("-g", "-parameters")
            .build();
    shell.addToClasspath(
        System.getProperty("java.class.path") + File.pathSeparator + replacedTypes);
  }

  JShell shell() {
    return shell;
  }

  /** The libraries' packages, which JShell's own completion doesn't see. */
  NavigableSet<String> packages() {
    return jarsByPackage.navigableKeySet();
  }

  Map<String, Variable> variables() {
    return variables;
  }

  /** Variables that could not be kept since the last call, each with the reason. */
  Map<String, String> takeLost() {
    Map<String, String> taken = new LinkedHashMap<>(lost);
    lost.clear();
    return taken;
  }

  String wrapperOf(Snippet snippet) {
    return shell.sourceCodeAnalysis().wrapper(snippet).fullClassName().replace('.', '/');
  }

  /**
   * Compiles and loads the first of the sources that the compiler takes, without running it.
   *
   * @param sources ways to write {@code code}; errors are reported for the last
   */
  List<Snippet> compile(Code code, List<String> sources) {
    return Interruption.shielded(
        () -> {
          List<SnippetEvent> events = new ArrayList<>();
          List<Snippet> made = List.of();
          for (String source : sources) {
            made = eval(source, code, events);
            if (made.stream().allMatch(this::isUsable)) {
              keepVariables(events, made);
              return made;
            }
          }
          RuntimeException failure = explain(code, made);
          undo(made, events);
          throw failure;
        });
  }

  /** The variable as a snippet declares it. It counts as declared only after {@link #accept}. */
  Variable variableOf(VarSnippet snippet) throws ReflectiveOperationException {
    VariableSlots.Slot slot =
        classes.slots().slotOf(wrapperOf(snippet), snippet.name()).orElseThrow();
    return new Variable(field(slot.holder(), slot.name()));
  }

  Field field(String wrapper, String name) throws ReflectiveOperationException {
    Field field = classes.loader().loadClass(wrapper.replace('/', '.')).getDeclaredField(name);
    field.setAccessible(true);
    return field;
  }

  void accept(Variable variable) {
    variables.put(variable.name(), variable);
  }

  /** Takes back declarations that never got their values, so that none reads as null or 0. */
  void retract(List<Snippet> snippets) {
    Interruption.shielded(
        () -> {
          undo(snippets, new ArrayList<>());
          return snippets;
        });
  }

  /** JShell compiles a sealed family together only while none of it is defined. */
  void forgetFamilyIfChanged(String sealed, String newSource, List<String> subtypes) {
    if (shell
        .types()
        .anyMatch(type -> type.name().equals(sealed) && !type.source().equals(newSource))) {
      retract(
          shell
              .types()
              .filter(type -> type.name().equals(sealed) || subtypes.contains(type.name()))
              .map(Snippet.class::cast)
              .toList());
    }
  }

  /** Why a method or type can't be used yet. */
  String whatIsMissing(DeclarationSnippet snippet) {
    List<String> missing = shell.unresolvedDependencies(snippet).map(CellNames::plain).toList();
    if (!missing.isEmpty()) {
      return snippet.name()
          + " can't be used until this is declared: "
          + String.join(", ", missing);
    }
    return snippet.name()
        + " no longer compiles: "
        + errorsOf(snippet)
            .flatMap(error -> CellNames.plain(error.getMessage(Locale.ROOT)).lines())
            .findFirst()
            .orElse("it depends on a definition that doesn't");
  }

  private List<Snippet> eval(String source, @Nullable Code code, List<SnippetEvent> log) {
    List<SnippetEvent> events = shell.eval(source);
    log.addAll(events);
    List<Snippet> made =
        events.stream()
            .filter(event -> event.causeSnippet() == null)
            .map(SnippetEvent::snippet)
            .toList();
    for (Snippet snippet : made) {
      if (code != null
          && snippet.kind() != Snippet.Kind.IMPORT
          && shell.status(snippet).isActive()) {
        lines.written(snippet, code, wrapperOf(snippet), each -> shell.status(each).isActive());
      }
    }
    noteLines(made);
    return made;
  }

  private void noteLines(List<Snippet> made) {
    if (!newWrappers.isEmpty()) {
      Stream.concat(made.stream(), Stream.concat(shell.methods(), shell.types()))
          .distinct()
          .filter(
              snippet -> shell.status(snippet).isDefined() && snippet.kind() != Snippet.Kind.IMPORT)
          .filter(snippet -> newWrappers.contains(wrapperOf(snippet)))
          .collect(Collectors.groupingBy(this::wrapperOf))
          .forEach(
              (wrapper, members) -> lines.loaded(wrapper, members, shell.sourceCodeAnalysis()));
      newWrappers.clear();
    }
  }

  /** Methods and types may wait for what they name; all else must be ready to run. */
  private boolean isUsable(Snippet snippet) {
    return (snippet instanceof MethodSnippet || snippet instanceof TypeDeclSnippet)
        ? shell.status(snippet).isActive()
        : shell.status(snippet) == Snippet.Status.VALID;
  }

  private RuntimeException explain(Code code, List<Snippet> made) {
    List<Diag> errors = made.stream().flatMap(this::errorsOf).toList();
    if (!errors.isEmpty()) {
      return new CompileFailure(code, errors);
    }
    String reason =
        made.stream()
            .filter(snippet -> snippet instanceof DeclarationSnippet && !isUsable(snippet))
            .map(snippet -> whatIsMissing((DeclarationSnippet) snippet))
            .findFirst()
            .orElse("This can't be compiled.");
    return new FailedAt(code.at(0), new CellFailure("CompileError", reason));
  }

  private Stream<Diag> errorsOf(Snippet snippet) {
    return shell.diagnostics(snippet).filter(Diag::isError);
  }

  private void undo(List<Snippet> made, List<SnippetEvent> events) {
    List<Snippet> displaced =
        overwritten(events).filter(old -> !(old instanceof VarSnippet)).toList();
    made.stream()
        .filter(snippet -> shell.status(snippet).isActive())
        .forEach(snippet -> events.addAll(shell.drop(snippet)));
    for (Snippet old : displaced) {
      eval(old.source(), lines.codeOf(old).orElse(null), events);
    }
    Stream.concat(made.stream(), overwritten(events))
        .flatMap(
            snippet ->
                snippet instanceof VarSnippet variable
                    ? Stream.ofNullable(variables.get(variable.name()))
                    : Stream.empty())
        .distinct()
        .toList()
        .forEach(this::redeclare);
    keepVariables(events, made);
  }

  private void keepVariables(List<SnippetEvent> events, List<Snippet> made) {
    for (Snippet affected : events.stream().map(SnippetEvent::snippet).distinct().toList()) {
      Snippet.Status status = shell.status(affected);
      if (affected instanceof VarSnippet snippet
          && !made.contains(snippet)
          && status != Snippet.Status.OVERWRITTEN) {
        Variable variable = variables.get(snippet.name());
        if (variable != null && !holds(snippet, variable)) {
          redeclare(variable);
        }
      }
    }
  }

  private boolean holds(Snippet snippet, Variable variable) {
    return shell.status(snippet) == Snippet.Status.VALID
        && classes
            .slots()
            .slotOf(wrapperOf(snippet), variable.name())
            .equals(Optional.of(variable.slot()));
  }

  private void redeclare(Variable variable) {
    List<SnippetEvent> events = new ArrayList<>();
    Snippet snippet = eval(variable.declaration(), null, events).get(0);
    if (!holds(snippet, variable)) {
      shell.drop(snippet);
      variables.remove(variable.name());
      lost.put(variable.name(), TypeNames.simple(variable.field().getGenericType()));
    }
    keepVariables(events, List.of(snippet));
  }

  private static Stream<Snippet> overwritten(List<SnippetEvent> events) {
    return events.stream()
        .filter(event -> event.status() == Snippet.Status.OVERWRITTEN)
        .map(SnippetEvent::snippet);
  }
}
