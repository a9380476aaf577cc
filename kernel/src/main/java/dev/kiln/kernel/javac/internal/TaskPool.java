package dev.kiln.kernel.javac.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.sun.source.util.JavacTask;
import dev.kiln.kernel.cell.Location;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.lang.model.element.PackageElement;
import javax.tools.DiagnosticCollector;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.commons.lang3.reflect.MethodUtils;

/**
 * Runs javac with what it has read in earlier runs, which takes a third of the time. This is
 * javac's own pool, which is not public, and is reached by reflection so that Kiln can be compiled
 * for one release of Java. All runs must have one file manager.
 */
public final class TaskPool {
  /** What the JVM must be started with. */
  public static final List<String> JVM_OPTIONS =
      Stream.of("api", "code", "util")
          .map(name -> "--add-opens=jdk.compiler/com.sun.tools.javac." + name + "=ALL-UNNAMED")
          .toList();

  private final Object pool;

  public TaskPool() {
    try {
      pool = javacClass("api.JavacTaskPool").getConstructor(int.class).newInstance(1);
    } catch (ReflectiveOperationException e) {
      throw changed(e);
    }
  }

  /**
   * Shows javac the JDK alone. With the JVM's class path, each of its runs would search every jar
   * for plugins.
   */
  public static JavaFileManager openJdkFiles() {
    StandardJavaFileManager files =
        ToolProvider.getSystemJavaCompiler().getStandardFileManager(null, Locale.ROOT, UTF_8);
    try {
      files.setLocation(StandardLocation.CLASS_PATH, List.of());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new ForwardingJavaFileManager<>(files) {
      @Override
      public ClassLoader getClassLoader(Location location) {
        return ClassLoader.getPlatformClassLoader();
      }
    };
  }

  /** The task is of no use once {@code work} has returned. */
  @SuppressWarnings("unchecked")
  public <T> T run(
      JavaFileManager files,
      DiagnosticCollector<JavaFileObject> diagnostics,
      List<String> options,
      List<? extends JavaFileObject> sources,
      Function<JavacTask, T> work) {
    try {
      Class<?> face = javacClass("api.JavacTaskPool$Worker");
      Object worker =
          Proxy.newProxyInstance(
              face.getClassLoader(),
              new Class<?>[] {face},
              (self, method, arguments) -> work.apply((JavacTask) arguments[0]));
      return (T)
          MethodUtils.invokeMethod(
              pool,
              "getTask",
              Writer.nullWriter(),
              files,
              diagnostics,
              options,
              null,
              sources,
              worker);
    } catch (InvocationTargetException e) {
      throw ExceptionUtils.asRuntimeException(requireNonNull(e.getCause()));
    } catch (ReflectiveOperationException e) {
      throw changed(e);
    }
  }

  /** Does a task's work, and has later runs read a package anew. */
  public static <T> T thenForget(String packageName, JavacTask task, Supplier<T> work) {
    try {
      // A task that has compiled no longer tells these.
      Object context = MethodUtils.invokeMethod(task, "getContext");
      Object name = task.getElements().getName(packageName);
      T result = work.get();
      forget(name, context);
      return result;
    } catch (ReflectiveOperationException e) {
      throw changed(e);
    }
  }

  private static void forget(Object packageName, Object context)
      throws ReflectiveOperationException {
    Object symbols = MethodUtils.invokeStaticMethod(javacClass("code.Symtab"), "instance", context);
    Object module = FieldUtils.readField(symbols, "unnamedModule");
    Object found = MethodUtils.invokeMethod(symbols, "getPackage", module, packageName);
    if (found == null) {
      return;
    }
    Field flatName = javacClass("code.Symbol$ClassSymbol").getField("flatname");
    Field owner = javacClass("code.Symbol").getField("owner");
    List<Object> names = new ArrayList<>();
    for (Object type : (Iterable<?>) MethodUtils.invokeMethod(symbols, "getAllClasses")) {
      if (isIn(found, type, owner)) {
        names.add(flatName.get(type));
      }
    }
    for (Object name : names) {
      MethodUtils.invokeMethod(symbols, "removeClass", module, name);
    }
    FieldUtils.writeField(found, "members_field", null);
    FieldUtils.writeField(
        found,
        "completer",
        MethodUtils.invokeMethod(
            MethodUtils.invokeStaticMethod(javacClass("code.ClassFinder"), "instance", context),
            "getCompleter"));
  }

  /** By the owners' field, as the public way would load each class. */
  private static boolean isIn(Object packageSymbol, Object type, Field owner)
      throws ReflectiveOperationException {
    Object symbol = type;
    while (symbol != null && !(symbol instanceof PackageElement)) {
      symbol = owner.get(symbol);
    }
    return packageSymbol.equals(symbol);
  }

  private static Class<?> javacClass(String name) throws ClassNotFoundException {
    return Class.forName("com.sun.tools.javac." + name);
  }

  private static LinkageError changed(Exception cause) {
    return new LinkageError(
        "This JDK's JavacTaskPool, Symtab or ClassFinder is not as Kiln knows it", cause);
  }
}
