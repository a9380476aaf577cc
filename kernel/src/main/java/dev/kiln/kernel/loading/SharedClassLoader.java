package dev.kiln.kernel.loading;

import java.io.InputStream;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;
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

  public void addJar(Path jar) {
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
