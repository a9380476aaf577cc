package dev.kiln.kernel.compile;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kiln.kernel.libraries.ClassPath;
import dev.kiln.kernel.libraries.ScalaOverloads;
import dev.kiln.kernel.source.GeneratedSource;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.net.URI;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardLocation;
import org.jspecify.annotations.Nullable;

/**
 * Gives javac the libraries and the notebook's classes, and keeps what it and annotation processors
 * write.
 */
final class MemoryFiles extends ForwardingJavaFileManager<JavaFileManager> {
  private Function<String, Map<String, ClassPath.ClassFile>> classesByPackage = name -> Map.of();
  private Map<String, Compilation.CompiledClass> compiled = new LinkedHashMap<>();

  MemoryFiles(JavaFileManager jdk) {
    super(jdk);
  }

  /** Readies it for a compilation. */
  MemoryFiles showing(Function<String, Map<String, ClassPath.ClassFile>> classes) {
    classesByPackage = classes;
    compiled = new LinkedHashMap<>();
    return this;
  }

  Map<String, Compilation.CompiledClass> compiled() {
    return compiled;
  }

  @Override
  public Iterable<JavaFileObject> list(
      Location location, String packageName, Set<JavaFileObject.Kind> kinds, boolean recurse)
      throws IOException {
    if (location != StandardLocation.CLASS_PATH) {
      return super.list(location, packageName, kinds, recurse);
    }
    List<JavaFileObject> files = new ArrayList<>();
    if (kinds.contains(JavaFileObject.Kind.CLASS)) {
      classesByPackage
          .apply(packageName)
          .forEach((name, file) -> files.add(new InputClass(packageName, name, file)));
    }
    return files;
  }

  @Override
  public String inferBinaryName(Location location, JavaFileObject file) {
    return file instanceof InputClass input
        ? input.getName()
        : super.inferBinaryName(location, file);
  }

  @Override
  public boolean hasLocation(Location location) {
    return location == StandardLocation.CLASS_OUTPUT
        || location == StandardLocation.SOURCE_OUTPUT
        || super.hasLocation(location);
  }

  @Override
  public boolean isSameFile(FileObject one, FileObject other) {
    return one.toUri().equals(other.toUri());
  }

  @Override
  public JavaFileObject getJavaFileForOutput(
      Location location, String className, JavaFileObject.Kind kind, @Nullable FileObject sibling) {
    String name = className.replace('.', '/');
    GeneratedSource source = sibling instanceof GeneratedSource ofCell ? ofCell : null;
    return new OutputFile(
        name + kind.extension,
        kind,
        bytes -> {
          if (kind == JavaFileObject.Kind.CLASS) {
            compiled.put(name, new Compilation.CompiledClass(bytes, source));
          }
        });
  }

  /** A notebook has no place for resources. */
  @Override
  public FileObject getFileForOutput(
      Location location, String packageName, String name, @Nullable FileObject sibling) {
    return new OutputFile(packageName + "/" + name, JavaFileObject.Kind.OTHER, bytes -> {});
  }

  @Override
  public @Nullable FileObject getFileForInput(Location location, String packageName, String name)
      throws IOException {
    return location.isOutputLocation() ? null : super.getFileForInput(location, packageName, name);
  }

  private static final class InputClass extends SimpleJavaFileObject {
    private static final URI ANY = URI.create("library:/Any.class");

    private final String packageName;
    private final String name;
    private final ClassPath.ClassFile file;

    /** A package has thousands, so each one's names are made only if they are asked for. */
    InputClass(String packageName, String name, ClassPath.ClassFile file) {
      super(ANY, Kind.CLASS);
      this.packageName = packageName;
      this.name = name;
      this.file = file;
    }

    @Override
    public String getName() {
      return packageName.isEmpty() ? name : packageName + "." + name;
    }

    @Override
    public InputStream openInputStream() throws IOException {
      if (!packageName.startsWith("org.apache.spark")) {
        return file.open();
      }
      try (InputStream in = file.open()) {
        return new ByteArrayInputStream(ScalaOverloads.putLast(in.readAllBytes()));
      }
    }
  }

  private static final class OutputFile extends SimpleJavaFileObject {
    private final Consumer<byte[]> whenWritten;
    private byte @Nullable [] content;

    OutputFile(String path, Kind kind, Consumer<byte[]> whenWritten) {
      super(new File("/" + path).toURI(), kind);
      this.whenWritten = whenWritten;
    }

    @Override
    public OutputStream openOutputStream() {
      return new ByteArrayOutputStream() {
        @Override
        public void close() {
          content = toByteArray();
          whenWritten.accept(content);
        }
      };
    }

    @Override
    public Writer openWriter() {
      return new OutputStreamWriter(openOutputStream(), UTF_8);
    }

    @Override
    public InputStream openInputStream() throws FileNotFoundException {
      if (content == null) {
        throw new FileNotFoundException(getName());
      }
      return new ByteArrayInputStream(content);
    }

    @Override
    public CharSequence getCharContent(boolean ignoreEncodingErrors) throws IOException {
      return new String(openInputStream().readAllBytes(), UTF_8);
    }
  }
}
