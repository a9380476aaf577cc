package dev.kiln.kernel.bytecode;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The one loader of all cell classes and added jars. Classes are defined at first use. */
public final class CellClassLoader extends URLClassLoader {
  static {
    registerAsParallelCapable();
  }

  private final Map<String, byte[]> classFiles = new ConcurrentHashMap<>();

  public CellClassLoader() {
    super(new URL[0], CellClassLoader.class.getClassLoader());
  }

  /**
   * Has the JDK give this loader to the threads of every ForkJoinPool, so that {@code
   * ServiceLoader} finds added libraries there too. The public way, {@code
   * java.system.class.loader}, would turn the class archive off.
   */
  public void becomeSystemLoader() {
    try {
      MethodHandles.privateLookupIn(ClassLoader.class, MethodHandles.lookup())
          .findStaticVarHandle(ClassLoader.class, "scl", ClassLoader.class)
          .setVolatile((ClassLoader) this);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("This JDK keeps its system class loader another way", e);
    }
    Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> getParent().equals(thread.getContextClassLoader()))
        .forEach(thread -> thread.setContextClassLoader(this));
  }

  public void addJar(Path jar) {
    try {
      addURL(jar.toUri().toURL());
    } catch (MalformedURLException e) {
      throw new IllegalArgumentException(jar + " has no URL.", e);
    }
  }

  void add(Map<String, byte[]> byInternalName) {
    classFiles.putAll(byInternalName);
  }

  @Override
  protected Class<?> findClass(String name) throws ClassNotFoundException {
    byte[] bytes = classFiles.get(name.replace('.', '/'));
    return bytes == null ? super.findClass(name) : defineClass(name, bytes, 0, bytes.length);
  }

  /** Libraries that read class files, as Spark's closure cleaner does, find cell classes too. */
  @Override
  public @Nullable InputStream getResourceAsStream(String name) {
    byte[] bytes = classFiles.get(name.replaceFirst("\\.class$", ""));
    return bytes == null ? super.getResourceAsStream(name) : new ByteArrayInputStream(bytes);
  }
}
