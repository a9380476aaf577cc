package dev.kiln.kernel.eval;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.kiln.kernel.bytecode.Instrumenter;
import dev.kiln.kernel.bytecode.Linker;
import dev.kiln.kernel.bytecode.SourceLines;
import dev.kiln.kernel.cell.Cell;
import dev.kiln.kernel.cell.Code;
import dev.kiln.kernel.cell.Interruption;
import dev.kiln.kernel.cell.Location;
import dev.kiln.kernel.definitions.CellCompiler;
import dev.kiln.kernel.definitions.CellStep;
import dev.kiln.kernel.definitions.Declarations;
import dev.kiln.kernel.definitions.Evaluated;
import dev.kiln.kernel.definitions.Variable;
import dev.kiln.kernel.imports.Imports;
import dev.kiln.kernel.loading.CellClassLoader;
import dev.kiln.kernel.loading.CodeGraph;
import dev.kiln.kernel.loading.Slot;
import dev.kiln.kernel.naming.CellNames;
import dev.kiln.kernel.runtime.HeapGuard;
import dev.kiln.kernel.source.GeneratedSource;
import dev.kiln.kernel.source.Segments;
import dev.kiln.kernel.source.Unit;
import dev.kiln.kernel.source.UnitParser;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Runs Java cells. Only the cell thread may use it, but for the class loader and locations. */
public final class JavaEvaluator {
  private record Value(@Nullable Object value) implements Evaluated {}

  /** The parts that a notebook with no Java cell never needs. */
  private record Tools(UnitParser parser, CellCompiler compiler, RedefinitionNotices notices) {}

  private final CellClassLoader loader;
  private final Instrumenter instrumenter;
  private final SourceLines lines = new SourceLines();
  private final Consumer<String> notify;
  private final List<CellCodePlugin> plugins = new ArrayList<>();
  private final Map<String, Variable> lastDeclared = new LinkedHashMap<>();
  private final Set<Variable> everDeclared = new HashSet<>();
  private Supplier<List<Path>> usersJars = List::of;
  private int knownJars;
  private int knownReloads;
  private @Nullable Consumer<CheckedCode> checked;
  private List<String> defaultImports = List.of();
  private volatile @Nullable Tools tools;

  /** Makes an evaluator with no imports. {@code notify} receives notices about redefinitions. */
  public JavaEvaluator(CellClassLoader loader, Consumer<String> notify) {
    this.loader = loader;
    this.notify = notify;
    instrumenter = new Instrumenter(loader);
  }

  /**
   * Says what cells are compiled with.
   *
   * @param jars gives the user's own libraries, and may wait for them to join the class loader
   * @param imports each a class, a package ({@code java.util.*}) or members ({@code static a.B.*}).
   *     The user's own win over them.
   */
  public void configure(Supplier<List<Path>> jars, List<String> imports) {
    usersJars = jars;
    defaultImports = imports;
  }

  /**
   * Compiles a sample that is never run, so that a first cell finds javac loaded. Any thread may
   * call it.
   */
  public void warmUp() {
    if (tools == null) {
      JavaEvaluator scratch = new JavaEvaluator(loader.shared().newCellLoader(), notice -> {});
      scratch.configure(List::of, defaultImports);
      Code sample =
          new Cell(
                  "",
                  "var sample = java.util.List.of(1).stream().map(n -> \"a\" + n).toList(); sample")
              .code();
      List<Unit> units = scratch.tools().parser().parse(sample);
      scratch.tools().compiler().compile(sample, units, units);
      scratch.close();
    }
  }

  /**
   * Ends the compiler, and empties variables. The JVM keeps the classes that Spark has loaded by
   * name, and would keep their variables with them. Those that code reads stay if a thread or a
   * plugin is still running that code.
   */
  public void close() {
    Map<Boolean, List<Variable>> byUse =
        everDeclared.stream()
            .collect(
                Collectors.partitioningBy(
                    variable -> loader.graph().isUsedOutsideStatements(variable.slot())));
    requireNonNull(byUse.get(false)).forEach(Variable::release);
    List<Variable> used = requireNonNull(byUse.get(true));
    if (!used.isEmpty()
        && plugins.stream().noneMatch(CellCodePlugin::runsCodeInBackground)
        && !loader.isRunning()) {
      loader.setReleasedVariables();
      used.forEach(Variable::release);
    }
    Tools ended = tools;
    tools = null;
    if (ended != null) {
      try {
        ended.compiler().close();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  /** From now on cells are compiled and their variables declared, but nothing runs. */
  public void checkOnly(Consumer<CheckedCode> listener) {
    checked = listener;
  }

  public Declarations declarations() {
    return tools().compiler().declarations();
  }

  /**
   * Moves the notebook's methods and types to a rebuilt project's classes, and tells what stays
   * behind.
   */
  public void followReloads(Code code) {
    int reloads = loader.shared().reloads().count();
    if (reloads != knownReloads && tools != null) {
      Tools ready = tools();
      Interruption.shielded(
          () -> {
            ready.compiler().recompileForNewBuild(code);
            return code;
          });
      ready.notices().collect().forEach(notify);
    }
    knownReloads = reloads;
  }

  /** The variables that the last cell declared. */
  public List<Variable> lastDeclared() {
    return List.copyOf(lastDeclared.values());
  }

  public CellClassLoader classLoader() {
    return loader;
  }

  public Instrumenter instrumenter() {
    return instrumenter;
  }

  public void add(CellCodePlugin plugin) {
    plugins.add(plugin);
  }

  public JavaAssistant assistant() {
    return new JavaAssistant(
        tools().parser(),
        tools().compiler(),
        loader.shared().classPath(),
        new Javadocs(loader.shared()),
        plugins);
  }

  public Collection<Variable> variables() {
    return List.copyOf(declaredVariables().values());
  }

  /** The variables' values by name. A value may be null. */
  public Map<String, @Nullable Object> values() {
    Map<String, @Nullable Object> values = new HashMap<>();
    declaredVariables().forEach((name, variable) -> values.put(name, variable.value()));
    return values;
  }

  public Optional<Location> locate(StackTraceElement frame) {
    return lines.locate(frame);
  }

  /** Runs a cell, and returns its last expression's value or the variable that it ends in. */
  public Optional<Evaluated> evaluate(Code code) throws Exception {
    followReloads(code);
    Tools ready = tools();
    List<Unit> cell = Interruption.shielded(() -> ready.parser().parse(code));
    lastDeclared.clear();
    if (checked != null) {
      checked.accept(check(code, cell, ready.compiler()));
      return Optional.empty();
    }
    Optional<Evaluated> result = Optional.empty();
    try {
      for (List<Unit> segment : cell.isEmpty() ? List.<List<Unit>>of() : Segments.of(cell)) {
        Interruption.check();
        result =
            run(Interruption.shielded(() -> ready.compiler().compile(code, segment, cell)), code);
      }
      return result.filter(
          value ->
              value instanceof Value || cell.get(cell.size() - 1).kind() == Unit.Kind.VARIABLE);
    } finally {
      if (cell.stream()
          .anyMatch(
              unit -> unit.kind() != Unit.Kind.STATEMENT && unit.kind() != Unit.Kind.EXPRESSION)) {
        ready.notices().collect().forEach(notify);
      }
    }
  }

  private CheckedCode check(Code code, List<Unit> cell, CellCompiler compiler) {
    List<GeneratedSource> sources = new ArrayList<>();
    List<Variable> declared = new ArrayList<>();
    boolean hasValue = false;
    for (List<Unit> segment : cell.isEmpty() ? List.<List<Unit>>of() : Segments.of(cell)) {
      CellCompiler.Compiled compiled = compiler.compile(code, segment, cell);
      sources.addAll(compiled.sources());
      for (CellStep step : compiled.steps()) {
        Optional.ofNullable(step.variable())
            .map(compiled.slots()::get)
            .map(this::declare)
            .ifPresent(declared::add);
        hasValue = step.hasValue();
      }
    }
    return new CheckedCode(code, cell, sources, declared, hasValue);
  }

  private Optional<Evaluated> run(CellCompiler.Compiled compiled, Code code) throws Exception {
    compiled
        .resetFields()
        .forEach(
            field ->
                notify.accept(
                    field
                        + " starts afresh, because its type uses a definition that has changed."));
    Map<String, Method> methods =
        Arrays.stream(loader.loadClass(compiled.className()).getMethods())
            .filter(method -> method.getName().startsWith(CellNames.STEP))
            .collect(Collectors.toMap(Method::getName, method -> method));
    Optional<Evaluated> result = Optional.empty();
    try {
      for (CellStep step : compiled.steps()) {
        Object value = invoke(step, requireNonNull(methods.get(step.method())));
        String declared = step.variable();
        result =
            declared != null
                ? Optional.of(declare(requireNonNull(compiled.slots().get(declared))))
                : step.hasValue() ? Optional.of(new Value(value)) : Optional.empty();
      }
      return result;
    } finally {
      takeBackUnset(compiled.slots().values(), code);
    }
  }

  private Variable declare(Slot slot) {
    Variable variable = new Variable(slot.fieldIn(loader));
    Variable earlier = declaredVariables().put(slot.name(), variable);
    if (earlier != null
        && !earlier.equals(variable)
        && !loader.graph().isUsedOutsideStatements(earlier.slot())) {
      earlier.release();
    }
    lastDeclared.put(slot.name(), variable);
    everDeclared.add(variable);
    return variable;
  }

  /** Methods were compiled for variables that never got their values, and would read null or 0. */
  private void takeBackUnset(Collection<Slot> slots, Code code) {
    Set<String> unset =
        slots.stream()
            .filter(
                slot ->
                    !new Variable(slot.fieldIn(loader))
                        .equals(declaredVariables().get(slot.name())))
            .map(Slot::name)
            .collect(toSet());
    if (!unset.isEmpty()) {
      Interruption.shielded(
          () -> {
            tools().compiler().recompileUsersOf(unset, code);
            return unset;
          });
    }
  }

  private @Nullable Object invoke(CellStep step, Method method) throws Exception {
    CodeGraph.Reach reach =
        loader
            .graph()
            .reachWithSubtypes(
                List.of(new CodeGraph.Part(method.getDeclaringClass().getName(), step.method())));
    for (CellCodePlugin plugin : plugins) {
      plugin.beforeRun(step.code(), reach);
    }
    Interruption.check();
    HeapGuard.PROCESS.beforeCellCode();
    try {
      return method.invoke(null);
    } catch (InvocationTargetException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e.getCause() instanceof Exception exception
          ? exception
          : new ExecutionException(e.getCause());
    } finally {
      HeapGuard.PROCESS.afterCellCode();
    }
  }

  private Map<String, Variable> declaredVariables() {
    Tools ready = tools;
    return ready == null ? new HashMap<>() : ready.compiler().declarations().variables();
  }

  private Tools tools() {
    Tools ready = tools;
    if (ready == null) {
      Linker linker =
          new Linker(
              loader,
              instrumenter,
              lines,
              name -> plugins.stream().anyMatch(plugin -> plugin.reserves(name)));
      CellCompiler compiler =
          new CellCompiler(
              loader.shared(),
              Imports.ofDefaults(defaultImports),
              linker,
              usersJars,
              (unit, edits) -> plugins.forEach(plugin -> plugin.edit(unit, edits)));
      ready =
          new Tools(new UnitParser(), compiler, new RedefinitionNotices(compiler, loader, plugins));
      tools = ready;
    }
    int jars = usersJars.get().size();
    if (jars != knownJars) {
      knownJars = jars;
      ready.compiler().libraries().forget();
    }
    return ready;
  }
}
