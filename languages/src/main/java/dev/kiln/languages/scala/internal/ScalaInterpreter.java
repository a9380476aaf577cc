package dev.kiln.languages.scala.internal;

import dev.kiln.home.Unchecked;
import dev.kiln.kernel.cell.CellFailure;
import dev.kiln.kernel.cell.Code;
import dev.kiln.kernel.cell.Completions;
import dev.kiln.kernel.cell.Interruption;
import dev.kiln.kernel.cell.Location;
import dev.kiln.kernel.cell.NotebookExit;
import dev.kiln.kernel.eval.JavaEvaluator;
import dev.kiln.languages.Host;
import dev.kiln.spark.interop.internal.Scala;
import java.lang.reflect.InvocationTargetException;
import java.net.URL;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import scala.Option;
import scala.jdk.javaapi.CollectionConverters;
import scala.jdk.javaapi.OptionConverters;
import scala.reflect.internal.util.BatchSourceFile;
import scala.reflect.internal.util.SourceFile;
import scala.reflect.io.AbstractFile;
import scala.tools.nsc.Settings;
import scala.tools.nsc.interpreter.CompletionCandidate;
import scala.tools.nsc.interpreter.IMain;
import scala.tools.nsc.interpreter.Naming;
import scala.tools.nsc.interpreter.Results;
import scala.util.Either;

/**
 * Scala's interpreter for one notebook. Its classes go into the notebook's own loader, as Java's
 * do, so that tasks find them and an interrupt stops them.
 */
public final class ScalaInterpreter {
  private static final Pattern PACKAGE =
      Pattern.compile("(?:\\s++|//[^\\n]*+|(?s:/\\*.*?\\*/))*+package\\s");
  private static final Pattern LINE_CLASS = Pattern.compile("\\$line(\\d+)\\.\\$read.*");

  /**
   * Spark knows the interpreter's classes by {@code $line}, so only the number can tell notebooks
   * apart.
   */
  private static final AtomicInteger LINES = new AtomicInteger();

  /** More than the interpreter takes to compile one. */
  private static final int IDS_PER_CELL = 4;

  private final JavaEvaluator evaluator;
  private final ScalaReporter reporter;
  private final IMain interpreter;
  private final Set<Path> libraries = new HashSet<>();
  private final Map<Integer, Code> cellsByLine = new HashMap<>();
  private final Map<String, byte[]> loaded = new HashMap<>();

  public ScalaInterpreter(JavaEvaluator evaluator) {
    this.evaluator = evaluator;
    Settings settings = new Settings();
    // The optimizer would drop the finally block of a loop that only an interrupt can end.
    settings.processArgumentString("-usejavacp -Yrepl-class-based -nowarn -opt:none");
    reporter = new ScalaReporter(settings);
    interpreter = new IMain(settings, Option.apply(evaluator.classLoader()), settings, reporter);
    interpreter.initializeCompiler();
  }

  public void addLibraries(List<Path> all) {
    List<URL> added =
        all.stream()
            .filter(libraries::add)
            .map(jar -> Unchecked.get(() -> jar.toUri().toURL()))
            .toList();
    if (!added.isEmpty()) {
      Interruption.shielded(
          () -> {
            interpreter.global().extendCompilerClassPath(Scala.seq(added));
            return added;
          });
    }
  }

  /** Runs a cell, and returns what spark-shell would echo. */
  public String run(Code code) throws Exception {
    Optional<IMain.Request> compiled = Interruption.shielded(() -> compile(code));
    if (compiled.isEmpty()) {
      return "";
    }
    IMain.Request request = compiled.get();
    cellsByLine.put(request.lineRep().lineId(), code);
    try {
      Object echo =
          evaluator
              .classLoader()
              .loadClass(request.lineRep().evalPath())
              .getMethod(request.lineRep().printName())
              .invoke(null);
      interpreter.recordRequest(request);
      return reporter.unmangleInterpreterOutput(String.valueOf(echo));
    } catch (InvocationTargetException | ExceptionInInitializerError e) {
      throw placed(e);
    }
  }

  public Completions complete(Code typed) {
    var compiled =
        Interruption.shielded(
            () -> interpreter.presentationCompile(typed.text().length(), typed.text()));
    if (compiled.isLeft()) {
      return Completions.none(typed.end());
    }
    try {
      var found = Interruption.shielded(() -> compiled.toOption().get().completionCandidates(0));
      return Completions.of(
          typed.from(Math.max(0, (Integer) found._1())),
          Scala.list(found._2()).stream().map(CompletionCandidate::name).sorted());
    } finally {
      compiled.toOption().get().cleanup();
    }
  }

  /** Empty for a cell with nothing to run: one that has no code, or that declares a package. */
  private Optional<IMain.Request> compile(Code code) {
    reporter.begin();
    if (PACKAGE.matcher(code.text()).lookingAt()) {
      interpreter.compileSources(
          Scala.seq(
              List.<SourceFile>of(
                  new BatchSourceFile(
                      new scala.reflect.io.VirtualFile("<console>"), code.text().toCharArray()))));
      reporter.failIfRefused(code);
      loadNewClasses();
      return Optional.empty();
    }
    // Its counter can only be stepped, and completion steps it too.
    Naming naming = (Naming) interpreter.naming();
    int own = naming.freshLineId();
    int start = LINES.updateAndGet(taken -> Math.max(taken, own) + IDS_PER_CELL) - IDS_PER_CELL;
    for (int id = own; id < start; ) {
      id = naming.freshLineId();
    }
    Either<Results.Result, IMain.Request> request = interpreter.compile(code.text(), false, true);
    reporter.failIfRefused(code);
    loadNewClasses();
    return OptionConverters.toJava(request.toOption());
  }

  private void loadNewClasses() {
    Map<String, byte[]> fresh = new HashMap<>();
    collect((AbstractFile) interpreter.replOutput().dir(), "", fresh);
    loaded.putAll(fresh);
    evaluator.instrumenter().loadForeign(List.copyOf(fresh.values()));
  }

  private void collect(AbstractFile folder, String prefix, Map<String, byte[]> fresh) {
    for (AbstractFile file : CollectionConverters.asJava(folder.toList())) {
      String name = prefix + file.name();
      if (file.isDirectory()) {
        if (!name.startsWith("$line") || loaded.putIfAbsent(name, new byte[0]) == null) {
          collect(file, name + "/", fresh);
        }
      } else if (name.endsWith(".class")) {
        byte[] bytes = Unchecked.get(file::toByteArray);
        if (!loaded.containsKey(name)) {
          fresh.put(name, bytes);
        } else if (!Arrays.equals(loaded.put(name, bytes), bytes)) {
          throw new CellFailure(
              "UsageError",
              "A class in a package cell can't change, and "
                  + name
                  + " would. Restart the kernel.");
        }
      }
    }
  }

  /** Without the wrappers that the interpreter's objects add. */
  private Exception placed(Throwable thrown) {
    Throwable failure = thrown;
    while ((failure instanceof InvocationTargetException
            || failure instanceof ExceptionInInitializerError)
        && failure.getCause() != null) {
      failure = failure.getCause();
    }
    if (failure instanceof NotebookExit exit) {
      throw exit;
    }
    List<Throwable> chain =
        new ArrayList<>(
            org.apache.commons.lang3.exception.ExceptionUtils.getThrowableList(failure));
    Collections.reverse(chain);
    return Host.at(
        chain.stream()
            .flatMap(each -> Arrays.stream(each.getStackTrace()))
            .flatMap(frame -> placeOf(frame).stream())
            .distinct()
            .toList(),
        failure);
  }

  private Optional<Location> placeOf(StackTraceElement frame) {
    Matcher line = LINE_CLASS.matcher(frame.getClassName());
    return line.matches() && frame.getClassName().contains("$iw") && frame.getLineNumber() > 0
        ? Optional.ofNullable(cellsByLine.get(Integer.valueOf(line.group(1))))
            .map(code -> Host.lineOf(code, frame.getLineNumber()))
        : Optional.empty();
  }
}
