package dev.kiln.kernel.bytecode;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.kiln.kernel.libraries.Entries;
import dev.kiln.kernel.loading.Reloads;
import dev.kiln.kernel.loading.SharedClassLoader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.objectweb.asm.tree.ClassNode;

/**
 * Loads a project's classes again. No JVM, the executors' included, loads one name twice. So the
 * classes that have changed, and those that use them, move to a new package.
 */
public final class Rebuilds {
  private static final String CLASS = ".class";
  private static final String SERVICES = "META-INF/services/";

  /**
   * A jar or folder as it was when it was added.
   *
   * @param copy its classes, safe from the next build
   * @param stamps tell whether each of its other files is the same
   */
  private record Build(Path copy, Map<String, Long> stamps) {}

  /** The jar of a reload, and the names of the classes and resources that had changed. */
  public record Reload(Path jar, Set<String> changed) {}

  private final SharedClassLoader loader;
  private final Path scratch;
  private final Map<Path, Build> builds = new LinkedHashMap<>();

  public Rebuilds(SharedClassLoader loader, Path scratch) {
    this.loader = loader;
    this.scratch = scratch;
  }

  /** Notes how a jar or folder is now, and returns a copy to load its classes from. */
  public Path add(Path entry) throws IOException {
    Path copy =
        Files.createTempDirectory(scratch, "build").resolve(String.valueOf(entry.getFileName()));
    if (Files.isDirectory(entry)) {
      Files.createDirectory(copy);
      for (Map.Entry<String, byte[]> file :
          Entries.read(entry, name -> name.endsWith(CLASS)).entrySet()) {
        Files.createDirectories(copy.resolve(file.getKey()).getParent());
        Files.write(copy.resolve(file.getKey()), file.getValue());
      }
    } else {
      Files.copy(entry, copy);
    }
    builds.put(entry, new Build(copy, Entries.stamps(entry)));
    return copy;
  }

  /** Empty if none of these has changed since it was added or reloaded. */
  public Optional<Reload> reload(List<Path> entries) throws IOException {
    Set<String> changed = new TreeSet<>();
    Set<String> rebuilt = new HashSet<>();
    Map<Path, Build> before = new LinkedHashMap<>(builds);
    try {
      for (Path entry : entries) {
        Map<String, Long> was = requireNonNull(builds.get(entry)).stamps();
        Map<String, Long> now = Entries.stamps(entry);
        if (!now.equals(was)) {
          Stream.concat(was.keySet().stream(), now.keySet().stream())
              .filter(name -> !Objects.equals(was.get(name), now.get(name)))
              .forEach(changed::add);
          rebuilt.addAll(classesIn(add(entry)).keySet());
        }
      }
      return changed.isEmpty()
          ? Optional.empty()
          : Optional.of(new Reload(move(changed, rebuilt), changed));
    } catch (IOException | RuntimeException e) {
      builds.putAll(before);
      throw e;
    }
  }

  /** {@code rebuilt} are all classes of the entries that have changed. */
  private Path move(Set<String> changedFiles, Set<String> rebuilt) throws IOException {
    Map<String, byte[]> resources = new HashMap<>();
    Map<String, byte[]> classes = new HashMap<>();
    Map<Path, Set<String>> namesByEntry = new HashMap<>();
    for (Map.Entry<Path, Build> build : builds.entrySet()) {
      Map<String, byte[]> own = classesIn(build.getValue().copy());
      own.forEach(classes::putIfAbsent);
      namesByEntry.put(build.getKey(), own.keySet());
    }
    Set<String> changed =
        changedFiles.stream()
            .filter(name -> name.endsWith(CLASS))
            .map(Rebuilds::withoutExtension)
            .collect(toSet());
    ClassUses uses = new ClassUses(classes);
    for (Path entry : builds.keySet()) {
      Entries.read(entry, name -> name.startsWith(SERVICES))
          .forEach(
              (name, list) ->
                  providersIn(list)
                      .forEach(
                          provider ->
                              uses.add(
                                  name.substring(SERVICES.length()).replace('.', '/'),
                                  provider.replace('.', '/'))));
    }
    // One module may look up another's class. A jar that wasn't rebuilt is a library, and stays.
    Stream<String> ofFolders =
        namesByEntry.entrySet().stream()
            .filter(entry -> Files.isDirectory(entry.getKey()))
            .flatMap(entry -> entry.getValue().stream());
    Set<String> moved =
        uses.toMoveWith(
            Stream.concat(
                changed.stream(),
                Stream.concat(rebuilt.stream(), ofFolders).filter(uses::looksUpByName)));
    for (Path entry : builds.keySet()) {
      if (!Collections.disjoint(requireNonNull(namesByEntry.get(entry)), moved)
          || !Collections.disjoint(
              requireNonNull(builds.get(entry)).stamps().keySet(), changedFiles)) {
        Entries.read(entry, name -> !name.endsWith(CLASS)).forEach(resources::putIfAbsent);
      }
    }

    Reloads last = loader.reloads();
    int count = last.count() + 1;
    Map<String, String> current = new HashMap<>(last.current());
    Set<String> replaced = new HashSet<>(last.replaced());
    Stream.concat(moved.stream(), changed.stream())
        .forEach(name -> replaced.add(last.currentNameOf(name)));
    moved.forEach(name -> current.put(name, Reloads.folderOf(count) + name));
    Reloads next = new Reloads(count, current, replaced);
    Path jar =
        write(
            next, moved.stream().collect(Collectors.toMap(name -> name, classes::get)), resources);
    loader.addJar(jar);
    changed.forEach(name -> loader.classPath().replace(name, classes.get(name)));
    loader.setReloads(next);
    return jar;
  }

  private Path write(Reloads names, Map<String, byte[]> classes, Map<String, byte[]> resources)
      throws IOException {
    Map<String, byte[]> files = new TreeMap<>();
    UnaryOperator<String> dotted =
        name -> names.currentNameOf(name.replace('.', '/')).replace('/', '.');
    resources.forEach(
        (name, content) -> {
          files.put(Reloads.folderOf(names.count()) + name, content);
          if (name.startsWith(SERVICES)) {
            files.put(
                SERVICES + dotted.apply(name.substring(SERVICES.length())),
                providersIn(content).map(dotted).collect(joining("\n")).getBytes(UTF_8));
          }
        });
    classes.forEach(
        (name, bytes) -> {
          ClassNode type = new Renamer(names::currentNameOf).apply(bytes, 0);
          // Scala's compiler writes one of another kind, which names no class.
          if (type.methods.stream().anyMatch(LambdaDeserializer::isJavacs)) {
            LambdaDeserializer.remove(type);
            LambdaDeserializer.add(type);
          }
          type.methods.forEach(method -> ClassUses.redirectLookups(method, names.count()));
          files.put(type.name + CLASS, ClassFiles.write(type));
        });
    Path jar = scratch.resolve("reload-" + UUID.randomUUID() + ".jar");
    Entries.writeJar(jar, files);
    return jar;
  }

  private static Stream<String> providersIn(byte[] list) {
    return new String(list, UTF_8)
        .lines()
        .map(line -> line.replaceFirst("#.*", "").strip())
        .filter(line -> !line.isEmpty());
  }

  private static Map<String, byte[]> classesIn(Path entry) throws IOException {
    Map<String, byte[]> classes = new HashMap<>();
    Entries.read(
            entry,
            name ->
                name.endsWith(CLASS)
                    && !name.endsWith("module-info.class")
                    && !name.startsWith("META-INF/"))
        .forEach((name, bytes) -> classes.put(withoutExtension(name), bytes));
    return classes;
  }

  private static String withoutExtension(String file) {
    return file.substring(0, file.length() - CLASS.length());
  }
}
