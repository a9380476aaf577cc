package dev.kiln.kernel.libraries;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * Finds the Java source of a class: in the JDK's, in what has been added, or beside the class.
 * Thread-safe.
 */
public final class Sources {
  private final List<Path> roots = new CopyOnWriteArrayList<>();

  /** Adds a folder or jar of sources, which need not exist. */
  public void add(Path root) {
    roots.add(root);
  }

  /** Takes the name of a top-level class. */
  public Optional<String> of(String className, ClassLoader loader) throws IOException {
    String file = className.replace('.', '/') + ".java";
    Optional<Module> module = ClassPath.moduleOf(className.replaceFirst("\\.[^.]*$", ""));
    String name = module.map(each -> each.getName() + "/").orElse("") + file;
    for (Path root :
        module.isPresent()
            ? List.of(Path.of(System.getProperty("java.home"), "lib", "src.zip"))
            : roots) {
      byte[] found =
          Files.isRegularFile(root)
              ? Entries.read(root, name::equals).get(name)
              : Files.exists(root.resolve(name)) ? Files.readAllBytes(root.resolve(name)) : null;
      if (found != null) {
        return Optional.of(new String(found, UTF_8));
      }
    }
    try (InputStream beside = loader.getResourceAsStream(file)) {
      return beside == null
          ? Optional.empty()
          : Optional.of(new String(beside.readAllBytes(), UTF_8));
    }
  }
}
