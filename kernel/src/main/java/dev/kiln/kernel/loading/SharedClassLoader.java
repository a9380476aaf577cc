package dev.kiln.kernel.loading;

import dev.kiln.kernel.libraries.ClassPath;
import dev.kiln.kernel.libraries.Sources;
import dev.kiln.kernel.naming.CellNames;
import java.io.InputStream;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * The class loader that a process's notebooks share. It has the added libraries, and finds every
 * notebook's classes by name, for Spark and for other libraries that load by name. It keeps no
 * notebook alive. Thread-safe.
 */
public final class SharedClassLoader extends URLClassLoader {
  static {
    registerAsParallelCapable();
  }

  private final Set<CellClassLoader> notebooks = Collections.newSetFromMap(new WeakHashMap<>());
  private int notebookCount;
  private final ClassPath classPath = new ClassPath();
  private final Sources sources = new Sources();
  private volatile Reloads reloads = Reloads.NONE;
  private final AtomicInteger holderCount = new AtomicInteger();
  private final Map<String, Integer> versionsByName = new ConcurrentHashMap<>();

  public SharedClassLoader() {
    super(new URL[0], SharedClassLoader.class.getClassLoader());
  }

  /** A loader for the classes of one more notebook. */
  public CellClassLoader newCellLoader() {
    synchronized (notebooks) {
      CellClassLoader loader = new CellClassLoader(this, notebookCount++);
      notebooks.add(loader);
      return loader;
    }
  }

  /** The same classes as this loader finds, but for the notebooks' own. */
  public ClassPath classPath() {
    return classPath;
  }

  /** A number that makes a class's name unique in the process. */
  public int nextNumber() {
    return holderCount.incrementAndGet();
  }

  /**
   * The internal name for one more type that was declared with this one. Spark's loaders and
   * executors remember a class by its name for good, so only the first can have it. Others keep
   * their simple names.
   *
   * @param taken whether something else than a cell's type has the name
   */
  public String claimName(String declared, boolean taken) {
    int version = versionsByName.merge(declared, 1, Integer::sum);
    int simpleName = declared.lastIndexOf('/') + 1;
    return version == 1 && !taken
        ? declared
        : declared.substring(0, simpleName)
            + CellNames.VERSION
            + version
            + "/"
            + declared.substring(simpleName);
  }

  public Sources sources() {
    return sources;
  }

  public Reloads reloads() {
    return reloads;
  }

  public void setReloads(Reloads next) {
    reloads = next;
  }

  /** A rebuilt project's resources come before those that it had at first. */
  @Override
  public @Nullable URL findResource(String name) {
    for (int count = name.endsWith(".class") ? 0 : reloads.count(); count > 0; count--) {
      URL rebuilt = super.findResource(Reloads.folderOf(count) + name);
      if (rebuilt != null) {
        return rebuilt;
      }
    }
    return super.findResource(name);
  }

  /** Adds a jar, or a folder of classes. */
  public void addJar(Path jar) {
    classPath.add(jar);
    try {
      addURL(jar.toUri().toURL());
    } catch (MalformedURLException e) {
      throw new IllegalArgumentException(jar + " has no URL.", e);
    }
  }

  @Override
  protected Class<?> findClass(String name) throws ClassNotFoundException {
    Optional<CellClassLoader> owner = ownerOf(name.replace('.', '/'));
    return owner.isPresent() ? owner.get().loadClass(name) : super.findClass(name);
  }

  @Override
  public @Nullable InputStream getResourceAsStream(String name) {
    Optional<CellClassLoader> owner = ownerOf(name.replaceFirst("\\.class$", ""));
    return owner.isPresent()
        ? owner.get().getResourceAsStream(name)
        : super.getResourceAsStream(name);
  }

  private Optional<CellClassLoader> ownerOf(String internalName) {
    synchronized (notebooks) {
      return notebooks.stream().filter(loader -> loader.has(internalName)).findAny();
    }
  }
}
