package dev.kiln.kernel.eval;

import com.sun.source.tree.ExpressionStatementTree;
import dev.kiln.kernel.bytecode.CellClasses;
import dev.kiln.kernel.bytecode.CellNames;
import dev.kiln.kernel.bytecode.References;
import dev.kiln.kernel.cell.Cell;
import dev.kiln.kernel.cell.CellFailure;
import dev.kiln.kernel.cell.Code;
import dev.kiln.kernel.cell.FailedAt;
import dev.kiln.kernel.cell.Interruption;
import dev.kiln.kernel.cell.Location;
import dev.kiln.kernel.eval.internal.SnippetNumbers;
import dev.kiln.kernel.loading.CellClassLoader;
import dev.kiln.kernel.runtime.HeapGuard;
import dev.kiln.kernel.runtime.Threads;
import dev.kiln.kernel.source.CellPlan;
import dev.kiln.kernel.source.CellSplitter;
import dev.kiln.kernel.source.SealedTypes;
import dev.kiln.kernel.source.SourceEdits;
import dev.kiln.kernel.source.Unit;
import dev.kiln.kernel.source.UnitParser;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import jdk.jshell.JShell;
import jdk.jshell.Snippet;
import jdk.jshell.SourceCodeAnalysis;
import jdk.jshell.VarSnippet;
import jdk.jshell.spi.SPIResolutionException;
import org.jspecify.annotations.Nullable;

/** Runs Java cells. Only the cell thread may use it, but for the class loader and locations. */
public final class JavaEvaluator {
  private record Value(@Nullable Object value) implements Evaluated {}

  /** The parts that are slow to make, and so are made in the background. */
  private record Compiler(
      Definitions definitions, UnitParser parser, RedefinitionNotices notices) {}

  private static final int NUMBERS_OF_FIRST_NOTEBOOK = 1_000_000;
  private static final int NUMBERS_OF_LATER_NOTEBOOK = 10_000;

  private final Map<String, Variable> lastDeclared = new LinkedHashMap<>();
  private final Set<Variable> everDeclared = new HashSet<>();
  private final Path replacedTypes;
  private final Consumer<String> notify;
  private final CellClasses classes;
  private final SourceLines lines = new SourceLines();
  private final List<CellCodePlugin> plugins = new ArrayList<>();
  private final CompletableFuture<Boolean> needed = new CompletableFuture<>();
  private final Set<Path> jarsOfCompiler = new HashSet<>();
  private Supplier<List<Path>> addedJars = List::of;
  private volatile CompletableFuture<Compiler> compiler =
      CompletableFuture.failedFuture(new IllegalStateException("Not started"));

  /**
   * Makes an evaluator with no imports.
   *
   * @param scratch a folder for its own use
   * @param notify receives notices about redefinitions
   */
  public JavaEvaluator(Path scratch, CellClassLoader loader, Consumer<String> notify) {
    this.replacedTypes = scratch.resolve("replaced-types");
    this.notify = notify;
    this.classes = new CellClasses(loader, replacedTypes);
  }

  /**
   * Ends the compiler, and empties the variables that no method, class or lambda reads. The JVM
   * keeps the classes that Spark has loaded by name, and would keep those variables with them.
   */
  public void close() {
    CompletableFuture<Compiler> ending = compiler;
    compiler = CompletableFuture.failedFuture(new IllegalStateException("The notebook has ended"));
    needed.cancel(false);
    var unused = ending.thenAccept(ended -> ended.definitions().shell().close());
    Set<String> stillRead = classes.references().keptByAnyValue();
    everDeclared.stream()
        .filter(variable -> !stillRead.contains(References.keyOf(variable.slot())))
        .forEach(Variable::release);
  }

  /** The variables that the last cell declared. */
  public List<Variable> lastDeclared() {
    return List.copyOf(lastDeclared.values());
  }

  public CellClassLoader classLoader() {
    return classes.loader();
  }

  public CellClasses classes() {
    return classes;
  }

  public void add(CellCodePlugin plugin) {
    plugins.add(plugin);
  }

  public JavaAssistant assistant() {
    showNewJarsToCompiler();
    return new JavaAssistant(
        analysis(), definitions().variables(), definitions().packages(), plugins);
  }

  public Collection<Variable> variables() {
    return List.copyOf(definitions().variables().values());
  }

  public Optional<Location> locate(StackTraceElement frame) {
    return lines.locate(frame);
  }

  /**
   * Starts the compiler in the background, so that only Java cells wait for it.
   *
   * @param jars gives those that have joined the class loader, and may wait for them
   * @param imports each a class, a package ({@code java.util.*}) or members ({@code static a.B.*})
   * @param goodTime completes when it should start even though nothing needs it yet
   */
  public void start(
      Supplier<List<Path>> jars, List<String> imports, CompletableFuture<?> goodTime) {
    addedJars = jars;
    compiler =
        CompletableFuture.anyOf(needed, goodTime)
            .thenApplyAsync(
                unused -> newCompiler(imports),
                task -> Threads.daemon("kiln-compiler-start", task).start());
  }

  /** Runs a cell, and returns its last expression's value or the variable that it ends in. */
  public Optional<Evaluated> evaluate(Code cell) throws Exception {
    showNewJarsToCompiler();
    List<Code> pieces =
        CellSplitter.split(cell, analysis()).stream().map(CellSplitter.Piece::code).toList();
    List<Unit> units = compiler().parser().parse(pieces);
    CellPlan plan = new CellPlan(units);
    lastDeclared.clear();
    Optional<Evaluated> result = Optional.empty();
    try {
      while (!plan.isDone()) {
        List<Unit> step = plan.next(JavaEvaluator::isSilentStatement);
        Optional<Evaluated> evaluated = take(step, plan, units);
        if (step.get(0).equals(units.get(units.size() - 1))) {
          result = evaluated;
        }
      }
      return result;
    } catch (SPIResolutionException e) {
      throw notYetUsable(e);
    } finally {
      if (units.stream().anyMatch(unit -> unit.kind() != Unit.Kind.STATEMENT)) {
        compiler().notices().collect().forEach(notify);
      }
    }
  }

  private Optional<Evaluated> take(List<Unit> step, CellPlan plan, List<Unit> cell)
      throws Exception {
    Unit unit = step.get(0);
    if (unit.isDefinition()) {
      define(unit, plan, cell);
      return Optional.empty();
    }
    for (Unit needed : plan.takeNeededBy(step)) {
      define(needed, plan, cell);
    }
    if (isSilentStatement(unit) && runTogether(step, cell)) {
      return Optional.empty();
    }
    Optional<Evaluated> last = Optional.empty();
    for (Unit each : step) {
      last = run(each, compile(each, cell));
    }
    return last;
  }

  private void define(Unit unit, CellPlan plan, List<Unit> cell) throws InterruptedException {
    List<String> subtypes = SealedTypes.subtypesOf(unit, cell);
    if (!subtypes.isEmpty()) {
      definitions()
          .forgetFamilyIfChanged(unit.name(), edited(unit.code(), List.of(unit), cell), subtypes);
    }
    try {
      compile(unit, cell);
    } catch (CompileFailure failure) {
      // It may have met an old version of something that this cell goes on to redefine.
      List<Unit> needed = plan.takeNeededBy(List.of(unit));
      if (needed.isEmpty()) {
        throw failure;
      }
      for (Unit each : needed) {
        define(each, plan, cell);
      }
      compile(unit, cell);
    }
  }

  /** Runs statements as one block, for one compilation. False if the block doesn't compile. */
  private boolean runTogether(List<Unit> statements, List<Unit> cell) throws Exception {
    Code first = statements.get(0).code();
    Code all =
        new Code(first.cell(), first.start(), statements.get(statements.size() - 1).code().end());
    Snippet block;
    try {
      block = definitions().compile(all, List.of("{" + edited(all, statements, cell) + "}")).get(0);
    } catch (CompileFailure | FailedAt e) {
      return false;
    }
    invoke(block);
    return true;
  }

  private List<Snippet> compile(Unit unit, List<Unit> cell) throws InterruptedException {
    Interruption.check();
    Code code = unit.code();
    // JShell lets a last statement leave out its semicolon, but not a `var` declaration.
    String end = unit.kind() == Unit.Kind.VARIABLE && !endsInSemicolon(unit) ? ";" : "";
    return definitions()
        .compile(
            code,
            Stream.of(edited(code, List.of(unit), cell) + end, code.text() + end)
                .distinct()
                .toList());
  }

  private String edited(Code code, List<Unit> units, List<Unit> cell) {
    SourceEdits edits = new SourceEdits();
    for (Unit unit : units) {
      SealedTypes.addPermits(unit, cell, edits);
      plugins.forEach(plugin -> plugin.edit(unit, edits));
    }
    return edits.applyTo(code);
  }

  private Optional<Evaluated> run(Unit unit, List<Snippet> snippets) throws Exception {
    Optional<Evaluated> result = Optional.empty();
    for (int i = 0; i < snippets.size(); i++) {
      Snippet snippet = snippets.get(i);
      if (snippet instanceof VarSnippet declared && !CellNames.isTemporary(declared.name())) {
        result = Optional.of(initialize(unit, declared, snippets.subList(i, snippets.size())));
      } else if (snippet.subKind().isExecutable()) {
        Object value = valueOf(snippet);
        boolean shown = snippet.subKind().hasValue() && !endsInSemicolon(unit);
        result = shown ? Optional.of(new Value(value)) : Optional.empty();
      }
    }
    return result;
  }

  private Variable initialize(Unit unit, VarSnippet snippet, List<Snippet> pending)
      throws Exception {
    boolean initialized = false;
    try {
      Variable variable = definitions().variableOf(snippet);
      Variable before = definitions().variables().get(snippet.name());
      if (before != null && !before.equals(variable) && readsItself(unit, snippet, variable)) {
        String message =
            snippet.name()
                + " can't change its type in a declaration that uses it. Give the new variable another name.";
        throw new FailedAt(unit.code().at(0), new CellFailure("CompileError", message));
      }
      invoke(snippet);
      definitions().accept(variable);
      lastDeclared.put(variable.name(), variable);
      everDeclared.add(variable);
      initialized = true;
      return variable;
    } finally {
      if (!initialized) {
        definitions().retract(pending);
      }
    }
  }

  /** Whether an initializer uses its own variable, by name or through a method. */
  private boolean readsItself(Unit unit, VarSnippet snippet, Variable variable) {
    References references = classes.references();
    return (unit.name().equals(snippet.name()) && unit.freeNames().contains(snippet.name()))
        || references.reachableFrom(definitions().wrapperOf(snippet)).stream()
            .anyMatch(
                wrapper ->
                    references
                        .definitionsBehind(wrapper)
                        .contains(References.keyOf(variable.slot())));
  }

  private @Nullable Object valueOf(Snippet snippet) throws Exception {
    try {
      return invoke(snippet);
    } finally {
      if (snippet instanceof VarSnippet temporary) {
        // JShell would keep each result alive, and import it into every later snippet.
        Field field = definitions().field(definitions().wrapperOf(snippet), temporary.name());
        if (!field.getType().isPrimitive()) {
          field.set(null, null);
        }
        definitions().retract(List.of(snippet));
      }
    }
  }

  private @Nullable Object invoke(Snippet snippet) throws Exception {
    String wrapper = definitions().wrapperOf(snippet);
    Set<String> reachable = classes.references().reachableFrom(wrapper);
    for (CellCodePlugin plugin : plugins) {
      plugin.beforeRun(lines.codeOf(snippet).orElseThrow(), reachable);
    }
    Interruption.check();
    var entryPoint =
        classes.loader().loadClass(wrapper.replace('/', '.')).getMethod(CellNames.ENTRY_POINT);
    entryPoint.setAccessible(true);
    HeapGuard.PROCESS.beforeCellCode();
    try {
      return entryPoint.invoke(null);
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

  /** JShell compiles a definition that lacks something into a stub, which throws this. */
  private CellFailure notYetUsable(SPIResolutionException stub) {
    Optional<String> wrapper = CellNames.wrapperOf(stub.getStackTrace()[0].getClassName());
    JShell shell = definitions().shell();
    String reason =
        Stream.concat(shell.methods(), shell.types())
            .filter(snippet -> shell.status(snippet) == Snippet.Status.RECOVERABLE_DEFINED)
            .filter(snippet -> wrapper.equals(Optional.of(definitions().wrapperOf(snippet))))
            .map(definitions()::whatIsMissing)
            .findFirst()
            .orElse(
                "This value was made while a definition that it needs was incomplete. Make it again.");
    CellFailure failure = new CellFailure("CompileError", reason);
    failure.setStackTrace(stub.getStackTrace());
    return failure;
  }

  private static boolean isSilentStatement(Unit unit) {
    return unit.kind() == Unit.Kind.STATEMENT
        && (endsInSemicolon(unit)
            || (unit.code().text().endsWith("}")
                && !(unit.tree() instanceof ExpressionStatementTree)));
  }

  private static boolean endsInSemicolon(Unit unit) {
    return unit.code().text().endsWith(";");
  }

  private void showNewJarsToCompiler() {
    for (Path jar : addedJars.get()) {
      if (jarsOfCompiler.add(jar)) {
        definitions().shell().addToClasspath(jar.toString());
      }
    }
  }

  private SourceCodeAnalysis analysis() {
    return definitions().shell().sourceCodeAnalysis();
  }

  private Definitions definitions() {
    return compiler().definitions();
  }

  private Compiler compiler() {
    needed.complete(true);
    return compiler.isDone() ? compiler.join() : Interruption.shielded(compiler::join);
  }

  private Compiler newCompiler(List<String> imports) {
    // Not with its parents: the scratch folder is removed if the kernel ends meanwhile.
    boolean unused = replacedTypes.toFile().mkdir();
    Definitions definitions = new Definitions(classes, lines, replacedTypes);
    int earlierNotebooks = classes.loader().number();
    if (earlierNotebooks > 0) {
      SnippetNumbers.startAt(
          definitions.shell(),
          NUMBERS_OF_FIRST_NOTEBOOK + (earlierNotebooks - 1) * NUMBERS_OF_LATER_NOTEBOOK);
    }

    for (String imported : imports) {
      Code code = new Cell("imports", "import " + imported + ";").code();
      definitions.compile(code, List.of(code.text()));
    }
    return new Compiler(
        definitions,
        new UnitParser(),
        new RedefinitionNotices(definitions, classes.references(), plugins));
  }
}
