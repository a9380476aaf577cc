package dev.kiln.kernel.bytecode;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.kiln.kernel.libraries.ClassPath;
import dev.kiln.kernel.loading.Reloads;
import dev.kiln.kernel.loading.SharedClassLoader;
import dev.kiln.kernel.naming.CellNames;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.tree.ClassNode;

/**
 * A notebook's classes as one compilation sees them. Current ones have the names that cells know
 * them by. Types that were replaced lie in a package of their own, since variables may still have
 * them.
 */
public final class CompilerView {
  private static final String EARLIER = CellNames.EARLIER + "/";

  private final Map<String, String> visibleNames = new HashMap<>();
  private final Map<String, String> loadedNames = new HashMap<>();
  private final Map<String, Map<String, ClassPath.ClassFile>> byPackage = new HashMap<>();
  private final Set<String> ownPackages;
  private final SharedClassLoader libraries;
  private final Reloads reloads;

  /**
   * Makes the view.
   *
   * @param inSource the nests that the compilation has as source
   */
  CompilerView(
      Collection<Nest> current,
      Collection<Nest> replaced,
      Set<String> inSource,
      SharedClassLoader libraries) {
    this.libraries = libraries;
    reloads = libraries.reloads();
    ownPackages = inSource.stream().map(CellNames::packageOf).collect(toSet());
    for (Nest nest : current) {
      nest.classFiles()
          .forEach(
              (name, bytes) ->
                  add(
                      name,
                      nest.sourceNameOf(name),
                      inSource.contains(nest.sourceName()) ? null : bytes));
    }
    for (Nest nest : replaced) {
      nest.classFiles().forEach((name, bytes) -> add(name, EARLIER + name, bytes));
    }
  }

  /** The package is written with dots. */
  public Map<String, ClassPath.ClassFile> classesIn(String packageName) {
    String folder = packageName.replace('.', '/');
    if (!folder.startsWith(EARLIER)) {
      return byPackage.getOrDefault(folder, Map.of());
    }
    Map<String, ClassPath.ClassFile> classes =
        new HashMap<>(byPackage.getOrDefault(folder, Map.of()));
    reloads.replaced().stream()
        .filter(name -> CellNames.packageOf(EARLIER + name).equals(folder))
        .forEach(
            name ->
                classes.put(name.substring(name.lastIndexOf('/') + 1), () -> earlierBuildOf(name)));
    return classes;
  }

  private InputStream earlierBuildOf(String name) throws IOException {
    try (InputStream in = requireNonNull(libraries.getResourceAsStream(name + ".class"))) {
      return new ByteArrayInputStream(outline(in.readAllBytes(), CellNames.PACKAGE));
    }
  }

  private String visibleNameOf(String loaded) {
    return visibleNames.getOrDefault(
        loaded,
        reloads.replaced().contains(loaded) ? EARLIER + loaded : Reloads.declaredNameOf(loaded));
  }

  /** The name in the JVM of a class that the compiler has seen. */
  String loadedNameOf(String visibleName) {
    return loadedNames.getOrDefault(
        visibleName,
        visibleName.startsWith(EARLIER)
            ? visibleName.substring(EARLIER.length())
            : reloads.currentNameOf(visibleName));
  }

  private void add(String name, String visibleName, byte @Nullable [] classFile) {
    visibleNames.put(name, visibleName);
    loadedNames.put(visibleName, name);
    if (classFile != null) {
      String packageName = CellNames.packageOf(visibleName);
      byPackage
          .computeIfAbsent(packageName, unused -> new HashMap<>())
          .put(
              visibleName.substring(packageName.length() + 1),
              () -> new ByteArrayInputStream(outline(classFile, packageName)));
    }
  }

  private byte[] outline(byte[] classFile, String packageName) {
    ClassNode type = new Renamer(this::visibleNameOf).apply(classFile, ClassReader.SKIP_CODE);
    if (!ownPackages.contains(packageName) && !packageName.equals(CellNames.PACKAGE)) {
      PackageAccess.openToCompiler(type);
    }
    return ClassFiles.write(type);
  }
}
