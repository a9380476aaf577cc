package dev.kiln.workspace;

import dev.kiln.kernel.Kernel;
import dev.kiln.kernel.bytecode.Instrumenter;
import dev.kiln.kernel.cell.Code;
import dev.kiln.kernel.cell.Completions;
import dev.kiln.kernel.eval.CellCodePlugin;
import dev.kiln.kernel.libraries.ClassPath;
import dev.kiln.kernel.loading.CodeGraph;
import dev.kiln.kernel.source.SourceEdits;
import dev.kiln.kernel.source.Unit;
import dev.kiln.spark.session.NotebookSession;
import dev.kiln.spark.session.internal.SessionParts;
import dev.kiln.spark.tasks.CellClassFiles;
import dev.kiln.spark.tasks.bytecode.TaskCode;
import dev.kiln.spark.udfs.internal.RegisteredFunctions;
import dev.kiln.workspace.completion.LiteralCompleter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** Spark's part in Java cells. */
public final class SparkCells implements CellCodePlugin {
  private static final List<String> SPARK_PACKAGES =
      List.of("org/apache/spark/", "org/apache/iceberg/", "io/delta/");

  /** What Scala's case classes and Spark's logging trait add to a class, beside names with a $. */
  private static final Pattern SCALA_INTERNAL =
      Pattern.compile(
          "(product(Arity|Element\\w*|Iterator|Prefix)|canEqual|LogStringContext|MDC|log(Info|Debug|Trace|Warning|Error|Name|BasedOnLevel)"
              + "|isTraceEnabled|initializeLog\\w+|initializeForcefully|withLogContext)\\(\\)?");

  private final NotebookSession spark;
  private final LiteralCompleter literals;

  private final ClassPath libraries;

  private SparkCells(NotebookSession spark, LiteralCompleter literals, ClassPath libraries) {
    this.libraries = libraries;
    this.spark = spark;
    this.literals = literals;
  }

  public static void install(
      Kernel kernel, NotebookSession spark, Path scratch, LiteralCompleter literals) {
    Instrumenter classes = kernel.java().instrumenter();
    SparkCallRedirects.install(classes);
    classes.redirects().add(Prelude.class, PreludeFields.class);
    classes.adaptWith(new TaskCode(kernel.java().classLoader().graph())::rewrite);
    Map<String, byte[]> unwritten = new HashMap<>();
    classes.onLoad(
        batch -> {
          unwritten.putAll(batch);
          try {
            CellClassFiles.write(scratch, unwritten);
            unwritten.clear();
          } catch (UncheckedIOException e) {
            // On a full disk, cells must still run: they may be the way to make room.
            kernel
                .output()
                .warn("A cluster's executors can't get this cell's code yet: " + e.getMessage());
          }
        });
    kernel
        .java()
        .add(new SparkCells(spark, literals, kernel.java().classLoader().shared().classPath()));
  }

  @Override
  public void edit(Unit unit, SourceEdits edits) {
    TypedUdfs.edit(unit, edits);
  }

  /** Only code that can reach Spark waits for it. */
  @Override
  public void beforeRun(Code code, CodeGraph.Reach reach) throws IOException, InterruptedException {
    if (reach.classes().stream()
        .anyMatch(name -> SPARK_PACKAGES.stream().anyMatch(name::startsWith))) {
      spark.awaitFor(code.callSite());
    }
  }

  @Override
  public Map<String, Object> heldValues() {
    Map<String, Object> held = new TreeMap<>();
    spark
        .running()
        .map(RegisteredFunctions::registeredFunctions)
        .orElse(Map.of())
        .forEach((name, code) -> held.put("The registered UDF " + name, code));
    return held;
  }

  @Override
  public boolean reserves(String typeName) {
    return TaskCode.isReserved(typeName, libraries);
  }

  @Override
  public boolean runsCodeInBackground() {
    return spark.running().filter(session -> session.streams().active().length > 0).isPresent();
  }

  @Override
  public boolean isShared(Object value) {
    return SessionParts.isSessionWide(value);
  }

  @Override
  public boolean hides(String completion) {
    return SCALA_INTERNAL.matcher(completion).matches();
  }

  @Override
  public Optional<Completions> completeLiteral(Code before, Code literal) {
    return Optional.of(literals.complete(before, literal));
  }
}
