package dev.kiln.kernel.compile;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import com.sun.source.util.JavacTask;
import dev.kiln.kernel.libraries.ClassPath;
import dev.kiln.kernel.loading.SharedClassLoader;
import dev.kiln.kernel.source.GeneratedSource;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.net.URI;
import java.nio.file.Path;
import java.security.CodeSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import javax.annotation.processing.Processor;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;

/**
 * The JDK's compiler, through its public API and at its own language level. One thread at a time
 * may use it.
 */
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

  private final JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
  private final StandardJavaFileManager jdk =
      compiler.getStandardFileManager(null, Locale.ROOT, UTF_8);
  private final SharedClassLoader libraries;
  private final Supplier<List<Path>> usersJars;

  /** The annotation processors are those that the user's own jars name. Spark's have some too. */
  public Javac(SharedClassLoader libraries, Supplier<List<Path>> usersJars) {
    this.libraries = libraries;
    this.usersJars = usersJars;
    try {
      jdk.setLocation(StandardLocation.CLASS_PATH, List.of());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * {@code notebookClasses} gives a package's classes from earlier cells, which hide a library's.
   */
  public Compilation begin(
      List<GeneratedSource> sources,
      Function<String, Map<String, ClassPath.ClassFile>> notebookClasses) {
    MemoryFiles files =
        new MemoryFiles(
            jdk,
            name -> merged(libraries.classPath().classesIn(name), notebookClasses.apply(name)));
    DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();
    boolean mayNeedProcessing =
        sources.stream()
            .anyMatch(source -> MAY_NEED_PROCESSING.matcher(source.getCharContent(true)).find());
    List<Processor> processors = mayNeedProcessing ? newProcessors() : List.of();
    List<String> options = new ArrayList<>(OPTIONS);
    if (processors.isEmpty()) {
      options.add("-proc:none");
    }
    JavacTask task =
        (JavacTask)
            compiler.getTask(Writer.nullWriter(), files, diagnostics, options, null, sources);
    task.setProcessors(processors);
    return new Compilation(task, files, diagnostics, sources);
  }

  @Override
  public void close() throws IOException {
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
