package dev.kiln.kernel.bytecode;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The one loader of all cell classes. Classes are defined at first use. */
public final class CellClassLoader extends ClassLoader {
  static {
    registerAsParallelCapable();
  }

  private final Map<String, byte[]> classFiles = new ConcurrentHashMap<>();

  public CellClassLoader() {
    super(CellClassLoader.class.getClassLoader());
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
