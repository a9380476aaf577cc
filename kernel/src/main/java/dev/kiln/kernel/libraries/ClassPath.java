package dev.kiln.kernel.libraries;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import dev.kiln.kernel.naming.CellNames;
import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import org.apache.commons.io.FileUtils;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.tree.ClassNode;
import org.slf4j.LoggerFactory;

/**
 * The classes of hundreds of jars, at the cost of the few that cells use. Left to itself, javac
 * would read and hold the table of contents of every one. Packages are written with dots.
 * Thread-safe.
 */
public final class ClassPath {
  private static final String EXTENSION = ".class";

  /** The bytes of a class, read when they are asked for. */
  public interface ClassFile {
    InputStream open() throws IOException;
  }

  private final Deque<Path> unread = new ArrayDeque<>();
  private final Set<Path> known = new HashSet<>();
  private final List<Path> folders = new ArrayList<>();
  private final NavigableMap<String, List<JarFile>> jarsByPackage = new TreeMap<>();
  private final Map<String, Map<String, ClassFile>> listings = new HashMap<>();

  /** By package and name, the classes of later builds. One that a build no longer has is empty. */
  private final Map<String, Map<String, Optional<ClassFile>>> rebuilt = new HashMap<>();

  /** Starts with the JVM's own class path. */
  public ClassPath() {
    Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator))
        .filter(entry -> !entry.isEmpty())
        .map(Path::of)
        .forEach(this::add);
  }

  public synchronized void add(Path jarOrFolder) {
    unread.add(jarOrFolder);
  }

  /**
   * Puts a later build of a class, by its internal name, in the place of the first. Null removes
   * it.
   */
  public synchronized void replace(String name, byte @Nullable [] classFile) {
    rebuilt
        .computeIfAbsent(CellNames.packageOf(name).replace('/', '.'), unused -> new HashMap<>())
        .put(
            name.substring(name.lastIndexOf('/') + 1),
            Optional.ofNullable(classFile).map(bytes -> () -> new ByteArrayInputStream(bytes)));
  }

  /**
   * The qualified names of the top-level classes whose simple names pass a test, the JDK's among
   * them.
   */
  public synchronized List<String> find(Predicate<String> simpleName) {
    index();
    Stream<String> inJars =
        jarsByPackage.values().stream()
            .flatMap(List::stream)
            .distinct()
            .flatMap(JarFile::stream)
            .map(ZipEntry::getName);
    Stream<String> inFolders =
        folders.stream()
            .flatMap(
                folder ->
                    FileUtils.listFiles(folder.toFile(), new String[] {"class"}, true).stream()
                        .map(file -> folder.relativize(file.toPath()).toString()));
    return Stream.of(inJars, inFolders, JdkClasses.FILES.stream())
        .flatMap(files -> files)
        .filter(
            file ->
                file.endsWith(EXTENSION)
                    && file.indexOf('$') < 0
                    && simpleName.test(withoutExtension(file.substring(file.lastIndexOf('/') + 1))))
        .map(file -> withoutExtension(file).replace('/', '.'))
        .distinct()
        .toList();
  }

  /** Grows with each jar or folder that is added. */
  public synchronized int size() {
    index();
    return known.size();
  }

  /** A package's classes, by their names within it. */
  public synchronized Map<String, ClassFile> classesIn(String packageName) {
    index();
    Map<String, ClassFile> inJars = listings.computeIfAbsent(packageName, this::listJars);
    Map<String, ClassFile> inFolders = new HashMap<>();
    for (Path folder : folders) {
      for (File file :
          requireNonNullElse(
              new File(folder.toFile(), packageName.replace('.', '/')).listFiles(), new File[0])) {
        if (file.getName().endsWith(EXTENSION)) {
          inFolders.putIfAbsent(withoutExtension(file.getName()), () -> new FileInputStream(file));
        }
      }
    }
    Map<String, Optional<ClassFile>> later = rebuilt.getOrDefault(packageName, Map.of());
    if (inFolders.isEmpty() && later.isEmpty()) {
      return inJars;
    }
    inFolders.putAll(inJars);
    later.forEach((name, file) -> inFolders.compute(name, (key, first) -> file.orElse(null)));
    return inFolders;
  }

  /** The same names, for a package of the JDK too. */
  public Set<String> classNamesIn(String packageName) {
    return Jdk.MODULES.containsKey(packageName)
        ? namesInJdk(packageName)
        : classesIn(packageName).keySet();
  }

  private static Set<String> namesInJdk(String packageName) {
    Module module = requireNonNull(Jdk.MODULES.get(packageName));
    try (Stream<Path> files =
        Files.list(
            FileSystems.getFileSystem(URI.create("jrt:/"))
                .getPath("/modules", module.getName(), packageName.replace('.', '/')))) {
      return files
          .map(file -> String.valueOf(file.getFileName()))
          .filter(name -> name.endsWith(EXTENSION))
          .map(ClassPath::withoutExtension)
          .collect(toSet());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The packages of the JDK and the jars whose names begin with a text. */
  public synchronized List<String> packagesStartingWith(String prefix) {
    index();
    return Stream.concat(
            Jdk.MODULES.keySet().stream(),
            jarsByPackage.tailMap(prefix).keySet().stream()
                .takeWhile(name -> name.startsWith(prefix)))
        .filter(name -> name.startsWith(prefix))
        .sorted()
        .toList();
  }

  /** A class of the JDK or a library without its code, by its binary name. */
  public Optional<ClassNode> outline(String className) {
    int dot = className.lastIndexOf('.');
    String packageName = className.substring(0, Math.max(0, dot));
    Module module = Jdk.MODULES.get(packageName);
    ClassFile file =
        module != null
            ? () -> module.getResourceAsStream(className.replace('.', '/') + EXTENSION)
            : classesIn(packageName).get(className.substring(dot + 1));
    try (InputStream in = file == null ? null : file.open()) {
      if (in == null) {
        return Optional.empty();
      }
      ClassNode outline = new ClassNode();
      new ClassReader(in).accept(outline, ClassReader.SKIP_CODE | ClassReader.SKIP_DEBUG);
      return Optional.of(outline);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Map<String, ClassFile> listJars(String packageName) {
    String folder = packageName.isEmpty() ? "" : packageName.replace('.', '/') + "/";
    Map<String, ClassFile> classes = new HashMap<>();
    for (JarFile jar : jarsByPackage.getOrDefault(packageName, List.of())) {
      jar.stream()
          .filter(
              entry ->
                  entry.getName().startsWith(folder)
                      && entry.getName().endsWith(EXTENSION)
                      && entry.getName().indexOf('/', folder.length()) < 0)
          .forEach(
              entry ->
                  classes.putIfAbsent(
                      withoutExtension(entry.getName().substring(folder.length())),
                      () -> jar.getInputStream(entry)));
    }
    return classes;
  }

  private void index() {
    for (Path entry = unread.poll(); entry != null; entry = unread.poll()) {
      if (known.add(entry)) {
        if (Files.isDirectory(entry)) {
          folders.add(entry);
        } else {
          indexJar(entry);
        }
      }
    }
  }

  /**
   * The jar stays open, which costs little: the JVM shares its table of contents with the class
   * loader's.
   */
  private void indexJar(Path file) {
    try {
      JarFile jar = new JarFile(file.toFile(), false);
      for (String name :
          jar.stream()
              .map(ZipEntry::getName)
              .filter(name -> name.endsWith(EXTENSION))
              .map(CellNames::packageOf)
              .distinct()
              .toList()) {
        jarsByPackage.computeIfAbsent(name.replace('/', '.'), unused -> new ArrayList<>()).add(jar);
        listings.remove(name.replace('/', '.'));
      }
      Optional.ofNullable(jar.getManifest())
          .map(manifest -> manifest.getMainAttributes().getValue(Attributes.Name.CLASS_PATH))
          .stream()
          .flatMap(named -> Arrays.stream(named.strip().split("\\s+")))
          .map(file.toAbsolutePath().toUri()::resolve)
          .filter(uri -> "file".equals(uri.getScheme()))
          .map(Path::of)
          .forEach(unread::add);
    } catch (IOException | IllegalArgumentException e) {
      LoggerFactory.getLogger(ClassPath.class)
          .debug("{} is passed over, as the JVM passes over it", file, e);
    }
  }

  private static String withoutExtension(String name) {
    return name.substring(0, name.length() - EXTENSION.length());
  }

  /** The module of the JDK that exports a package. */
  static Optional<Module> moduleOf(String packageName) {
    return Optional.ofNullable(Jdk.MODULES.get(packageName));
  }

  private static final class JdkClasses {
    static final List<String> FILES =
        Jdk.MODULES.keySet().stream()
            .flatMap(
                name ->
                    namesInJdk(name).stream()
                        .map(type -> name.replace('.', '/') + "/" + type + EXTENSION))
            .toList();
  }

  private static final class Jdk {
    /** By exported package. */
    static final Map<String, Module> MODULES =
        ModuleLayer.boot().modules().stream()
            .flatMap(
                module ->
                    module.getPackages().stream()
                        .filter(module::isExported)
                        .map(name -> Map.entry(name, module)))
            .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }
}
