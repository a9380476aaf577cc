package dev.kiln.kernel.loading;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.security.CodeSource;
import java.security.ProtectionDomain;
import java.security.cert.Certificate;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The loader of one notebook's classes, which it defines at first use. It also leads from a
 * notebook's code to its context, so that no static field has to. Thread-safe.
 */
public final class CellClassLoader extends ClassLoader {
  static {
    registerAsParallelCapable();
  }

  /**
   * A new thread keeps the domains of the code that started it. The default one would name this
   * loader.
   */
  private static final ProtectionDomain DOMAIN =
      new ProtectionDomain(new CodeSource(null, (Certificate[]) null), null);

  /** Hidden frames count, for method references. */
  private static final StackWalker STACK =
      StackWalker.getInstance(
          Set.of(StackWalker.Option.RETAIN_CLASS_REFERENCE, StackWalker.Option.SHOW_HIDDEN_FRAMES));

  private final SharedClassLoader shared;
  private final int number;
  private final Map<String, byte[]> classFiles = new ConcurrentHashMap<>();
  private final CodeGraph graph = new CodeGraph();
  private volatile @Nullable Object context;
  private volatile boolean releasedVariables;
  private volatile Map<String, String> currentNames = Map.of();

  CellClassLoader(SharedClassLoader shared, int number) {
    super(shared);
    this.shared = shared;
    this.number = number;
  }

  /** The loader of the innermost cell code that the calling thread is running. */
  public static Optional<CellClassLoader> ofCaller() {
    return STACK.walk(
        frames ->
            frames
                .map(frame -> frame.getDeclaringClass().getClassLoader())
                .filter(CellClassLoader.class::isInstance)
                .map(CellClassLoader.class::cast)
                .findFirst());
  }

  public CodeGraph graph() {
    return graph;
  }

  /** For each current type's declared binary name, its name in the JVM. */
  public Map<String, String> currentNames() {
    if (shared.reloads().count() == 0) {
      return currentNames;
    }
    Map<String, String> all = new HashMap<>();
    shared
        .reloads()
        .current()
        .forEach(
            (declared, loaded) -> all.put(declared.replace('/', '.'), loaded.replace('/', '.')));
    all.putAll(currentNames);
    return all;
  }

  public void setCurrentNames(Map<String, String> names) {
    currentNames = Map.copyOf(names);
  }

  /** Whether the notebook has ended, and has emptied the variables that its code reads. */
  public boolean hasReleasedVariables() {
    return releasedVariables;
  }

  public void setReleasedVariables() {
    releasedVariables = true;
  }

  /** Whether any thread is in this notebook's code. */
  public boolean isRunning() {
    return Thread.getAllStackTraces().values().stream()
        .flatMap(Arrays::stream)
        .anyMatch(frame -> has(frame.getClassName().replace('.', '/')));
  }

  public SharedClassLoader shared() {
    return shared;
  }

  /** How many notebooks the process has opened before this one. */
  public int number() {
    return number;
  }

  /** Sets the object that stands for the notebook. */
  public void setContext(Object notebook) {
    context = notebook;
  }

  public <T> Optional<T> context(Class<T> type) {
    return Optional.ofNullable(context).map(type::cast);
  }

  public void add(Map<String, byte[]> byInternalName) {
    classFiles.putAll(byInternalName);
  }

  public boolean has(String internalName) {
    return classFiles.containsKey(internalName);
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    byte[] bytes = classFiles.get(name.replace('.', '/'));
    if (bytes == null) {
      return shared.loadClass(name);
    }
    synchronized (getClassLoadingLock(name)) {
      Class<?> loaded = findLoadedClass(name);
      return loaded != null ? loaded : defineClass(name, bytes, 0, bytes.length, DOMAIN);
    }
  }

  /** Libraries that read class files, as Spark's closure cleaner does, find cell classes too. */
  @Override
  public @Nullable InputStream getResourceAsStream(String name) {
    byte[] bytes = classFiles.get(name.replaceFirst("\\.class$", ""));
    return bytes == null ? shared.getResourceAsStream(name) : new ByteArrayInputStream(bytes);
  }
}
