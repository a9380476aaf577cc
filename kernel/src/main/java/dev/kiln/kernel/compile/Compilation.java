package dev.kiln.kernel.compile;

import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.util.JavacTask;
import dev.kiln.kernel.source.CompileError;
import dev.kiln.kernel.source.GeneratedSource;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaFileObject;
import org.jspecify.annotations.Nullable;

/** One run of javac. Its sources can be analyzed, or compiled, once. */
public final class Compilation {
  /** {@code source} is null for a class that an annotation processor has written. */
  @SuppressWarnings("ArrayRecordComponent")
  public record CompiledClass(byte[] bytes, @Nullable GeneratedSource source) {}

  /** {@code source} is null for an error that is in none of the given sources. */
  public record Problem(CompileError error, @Nullable GeneratedSource source) {}

  private final JavacTask task;
  private final MemoryFiles files;
  private final DiagnosticCollector<JavaFileObject> diagnostics;
  private final List<GeneratedSource> sources;

  Compilation(
      JavacTask task,
      MemoryFiles files,
      DiagnosticCollector<JavaFileObject> diagnostics,
      List<GeneratedSource> sources) {
    this.task = task;
    this.files = files;
    this.diagnostics = diagnostics;
    this.sources = sources;
  }

  public JavacTask task() {
    return task;
  }

  public List<GeneratedSource> sources() {
    return sources;
  }

  /**
   * Gives every tree its types, as far as the errors allow. The trees are in the order of the
   * sources.
   */
  public List<CompilationUnitTree> analyze() {
    try {
      List<CompilationUnitTree> trees = new ArrayList<>();
      task.parse().forEach(trees::add);
      task.analyze();
      return trees;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The classes by internal name. Empty if there are errors. */
  public Optional<Map<String, CompiledClass>> compile() {
    return task.call() ? Optional.of(files.compiled()) : Optional.empty();
  }

  public List<Problem> problems() {
    List<Problem> problems = new ArrayList<>();
    for (var diagnostic : diagnostics.getDiagnostics()) {
      if (diagnostic.getKind() == Diagnostic.Kind.ERROR) {
        problems.add(
            diagnostic.getSource() instanceof GeneratedSource source
                ? new Problem(source.errorOf(diagnostic), source)
                : new Problem(
                    new CompileError(
                        sources.get(0).subject().at(0),
                        diagnostic.getCode(),
                        diagnostic.getMessage(Locale.ROOT)),
                    null));
      }
    }
    return problems;
  }
}
