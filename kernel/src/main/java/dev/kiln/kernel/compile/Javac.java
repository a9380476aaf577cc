package dev.kiln.kernel.compile;

import static java.util.stream.Collectors.toSet;

import com.sun.source.util.JavacTask;
import dev.kiln.kernel.javac.internal.TaskPool;
import dev.kiln.kernel.libraries.ClassPath;
import dev.kiln.kernel.loading.SharedClassLoader;
import dev.kiln.kernel.naming.CellNames;
import dev.kiln.kernel.source.GeneratedSource;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.io.Writer;
import java.net.URI;
import java.nio.file.Path;
import java.security.CodeSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.annotation.processing.Processor;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.ToolProvider;
import org.jspecify.annotations.Nullable;

/** The JDK's compiler, at its own language level. One thread at a time may use it. */
public final class Javac implements Closeable {
  /** After an error it goes on, so that half-written code still gets its types. */
  private static final List<String> OPTIONS =
      List.of(
          "-g",
          "-parameters",
          "-nowarn",
          "-Xlint:none",
          "-Xmaxerrs",
          "1000",
          "-implicit:none",
          "-XDshould-stop.ifError=FLOW");

  private static final Pattern MAY_NEED_PROCESSING =
      Pattern.compile("@(?!Override\\b|SuppressWarnings\\b|FunctionalInterface\\b)|\\blombok\\b");

  private record Pooled(TaskPool pool, MemoryFiles files, int libraryCount) {}

  private @Nullable Pooled pooled;
  private final JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
  private final JavaFileManager jdk = TaskPool.openJdkFiles();
  private final SharedClassLoader libraries;
  private final Supplier<List<Path>> usersJars;

  /** The annotation processors are those that the user's own jars name. Spark's have some too. */
  public Javac(SharedClassLoader libraries, Supplier<List<Path>> usersJars) {
    this.libraries = libraries;
    this.usersJars = usersJars;
  }

  /**
   * Runs a compilation.
   *
   * @param notebookClasses gives a package's classes from earlier cells, which hide a library's
   * @param work must be done with javac's trees and types when it returns
   */
  public <T> T run(
      List<GeneratedSource> sources,
      Function<String, Map<String, ClassPath.ClassFile>> notebookClasses,
      Function<Compilation, T> work) {
    List<String> texts =
        sources.stream().map(source -> source.getCharContent(true).toString()).toList();
    List<Processor> processors =
        texts.stream().anyMatch(MAY_NEED_PROCESSING.asPredicate()) ? newProcessors() : List.of();
    // A pool reads only the cells' own package anew. It must not remember one that can change
    // otherwise.
    AtomicBoolean isReusable =
        new AtomicBoolean(
            processors.isEmpty()
                && texts.stream()
                    .allMatch(text -> text.startsWith("package " + CellNames.PACKAGE + ";")));
    Function<String, Map<String, ClassPath.ClassFile>> classes =
        name -> {
          Map<String, ClassPath.ClassFile> own = notebookClasses.apply(name);
          isReusable.compareAndSet(true, own.isEmpty() || name.equals(CellNames.PACKAGE));
          return merged(libraries.classPath().classesIn(name), own);
        };
    DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();
    List<String> options =
        processors.isEmpty()
            ? Stream.concat(OPTIONS.stream(), Stream.of("-proc:none")).toList()
            : OPTIONS;
    Pooled taken =
        pooled == null || pooled.libraryCount() != libraries.classPath().size()
            ? new Pooled(new TaskPool(), new MemoryFiles(jdk), libraries.classPath().size())
            : pooled;
    pooled = null;
    if (!isReusable.get()) {
      MemoryFiles files = new MemoryFiles(jdk).showing(classes);
      JavacTask task =
          (JavacTask)
              compiler.getTask(Writer.nullWriter(), files, diagnostics, options, null, sources);
      task.setProcessors(processors);
      return work.apply(new Compilation(task, files, diagnostics, sources));
    }
    return taken
        .pool()
        .run(
            taken.files().showing(classes),
            diagnostics,
            options,
            sources,
            task -> {
              Compilation compilation = new Compilation(task, taken.files(), diagnostics, sources);
              T result =
                  TaskPool.thenForget(CellNames.PACKAGE, task, () -> work.apply(compilation));
              // What is missing may be in a folder of classes by the next run.
              pooled =
                  isReusable.get()
                          && compilation.problems().stream()
                              .noneMatch(problem -> problem.error().code().endsWith("doesnt.exist"))
                      ? taken
                      : null;
              return result;
            });
  }

  /** To be called when the notebook's classes outside the cells' own package have changed. */
  public void forget() {
    pooled = null;
  }

  @Override
  public void close() throws IOException {
    pooled = null;
    jdk.close();
  }

  /** A processor serves one compilation. */
  private List<Processor> newProcessors() {
    Set<String> locations =
        usersJars.get().stream().map(jar -> jar.toFile().toURI().toString()).collect(toSet());
    return locations.isEmpty()
        ? List.of()
        : ServiceLoader.load(Processor.class, libraries).stream()
            .filter(provider -> isFrom(provider.type(), locations))
            .map(ServiceLoader.Provider::get)
            .toList();
  }

  private static boolean isFrom(Class<?> type, Set<String> locations) {
    CodeSource source = type.getProtectionDomain().getCodeSource();
    return source != null
        && locations.contains(
            new File(URI.create(source.getLocation().toString())).toURI().toString());
  }

  private static Map<String, ClassPath.ClassFile> merged(
      Map<String, ClassPath.ClassFile> under, Map<String, ClassPath.ClassFile> over) {
    if (under.isEmpty() || over.isEmpty()) {
      return under.isEmpty() ? over : under;
    }
    Map<String, ClassPath.ClassFile> both = new HashMap<>(under);
    both.putAll(over);
    return both;
  }
}
