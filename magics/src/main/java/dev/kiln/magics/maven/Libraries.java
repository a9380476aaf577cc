package dev.kiln.magics.maven;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kiln.dbfs.DbfsPaths;
import dev.kiln.home.Home;
import dev.kiln.home.Installation;
import dev.kiln.kernel.bytecode.Rebuilds;
import dev.kiln.kernel.loading.SharedClassLoader;
import dev.kiln.spark.catalog.AddedDrivers;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URLDecoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.ZipException;
import org.eclipse.aether.artifact.Artifact;
import org.eclipse.aether.repository.RemoteRepository;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The libraries that have joined the shared class loader, by a cell or by Spark's settings.
 * Thread-safe.
 */
public final class Libraries {
  private static final String JARS = "spark.jars";
  private static final String PACKAGES = "spark.jars.packages";
  private static final String REPOSITORIES = "spark.jars.repositories";
  private static final String EXCLUDES = "spark.jars.excludes";

  /**
   * What a cell has added.
   *
   * @param entries for the executors
   * @param names what is new, as the user knows it
   * @param reloaded the names of the files that a rebuild had changed
   */
  record Added(List<Path> entries, List<String> names, Set<String> reloaded) {}

  /**
   * What a job must take along.
   *
   * @param coordinates those of each jar from a repository
   * @param provided the libraries that were asked for, and that Kiln has itself
   */
  public record Used(List<Path> local, Map<Path, String> coordinates, Set<String> provided) {}

  /** The settings that spark-submit would act on, and a context passes over. */
  public static final Set<String> SETTINGS = Set.of(JARS, PACKAGES, REPOSITORIES, EXCLUDES);

  private final Home home;
  private final Installation installation;
  private final SharedClassLoader loader;
  private final Map<String, String> addedVersions = new HashMap<>();
  private final Set<Path> added = new LinkedHashSet<>();
  private final Set<String> warnings = new LinkedHashSet<>();
  private @Nullable List<Path> ofHome;
  private boolean triedSettings;
  private boolean hasSettings;
  private volatile Path folder = Path.of("");
  private final Map<String, RemoteRepository> repositories = new LinkedHashMap<>();
  private final Rebuilds rebuilds;
  private final Set<Path> local = new LinkedHashSet<>();
  private final Map<Path, String> coordinates = new LinkedHashMap<>();
  private final Set<String> provided = new TreeSet<>();

  public Libraries(Home home, Installation installation, SharedClassLoader loader, Path scratch) {
    rebuilds = new Rebuilds(loader, scratch);
    this.installation = installation;
    this.loader = loader;
    this.home = home;
  }

  /** All that were added, after adding those of {@code spark-defaults.conf}. */
  public synchronized List<Path> jars() throws IOException {
    if (!hasSettings) {
      triedSettings = true;
      addFromSettings(home.sparkDefaults());
      hasSettings = true;
    }
    return List.copyOf(added);
  }

  /** The same and the home's own, without those of the settings if they could not be had. */
  public synchronized List<Path> jarsOfUser() {
    try {
      if (ofHome == null) {
        ofHome = home.userJars();
      }
      if (!triedSettings) {
        jars();
      }
    } catch (IOException | RuntimeException e) {
      LoggerFactory.getLogger(Libraries.class).debug("Spark's start reports this", e);
    }
    return Stream.concat(Stream.ofNullable(ofHome).flatMap(List::stream), added.stream()).toList();
  }

  /** What the user should know of the additions since the last call. */
  public synchronized List<String> takeWarnings() {
    List<String> taken = List.copyOf(warnings);
    warnings.clear();
    return taken;
  }

  /** Adds what the {@link #SETTINGS} among these name, and returns the new jars. */
  public List<Path> addFromSettings(Map<String, String> settings) throws IOException {
    Function<String, List<String>> list =
        key ->
            Arrays.stream(settings.getOrDefault(key, "").split(","))
                .map(String::strip)
                .filter(item -> !item.isEmpty())
                .toList();
    if (settings.containsKey("spark.jars.ivySettings") && !list.apply(PACKAGES).isEmpty()) {
      throw new IllegalArgumentException(
          "Kiln fetches "
              + PACKAGES
              + " with Maven, so spark.jars.ivySettings can't apply. Name the repositories in "
              + REPOSITORIES
              + " or in ~/.m2/settings.xml.");
    }
    // Any other jar, in a store or on the workers' disks, is left to Spark, which gives it to
    // tasks.
    List<String> files =
        list.apply(JARS).stream()
            .map(
                jar ->
                    jar.startsWith("file:")
                        ? URLDecoder.decode(jar.replace("+", "%2B"), UTF_8)
                        : jar)
            .filter(jar -> Files.isRegularFile(fileOf(jar)) || !jar.matches("(?!file:)\\w+:.*"))
            .toList();
    List<String> addresses = list.apply(REPOSITORIES);
    List<RemoteRepository> sources =
        IntStream.range(0, addresses.size())
            .mapToObj(i -> Resolver.repository("repo-" + (i + 1), addresses.get(i)))
            .toList();
    return add(
            files, new Resolver(false, sources, list.apply(EXCLUDES)).request(list.apply(PACKAGES)))
        .entries();
  }

  /** Those that cells have named. */
  synchronized List<RemoteRepository> repositories() {
    return List.copyOf(repositories.values());
  }

  synchronized void addRepository(RemoteRepository repository) {
    repositories.put(repository.getId(), repository);
  }

  public synchronized Used used() {
    return new Used(List.copyOf(local), new LinkedHashMap<>(coordinates), Set.copyOf(provided));
  }

  void addSources(Path root) {
    loader.sources().add(root);
  }

  /**
   * Adds local jars and folders, and Maven's libraries with their dependencies. A local one that
   * was added before is loaded again, if it has been rebuilt.
   */
  synchronized Added add(List<String> files, Resolver.Request libraries) throws IOException {
    Set<Path> entries = new LinkedHashSet<>();
    for (String file : files) {
      entries.add(localJar(file));
    }
    List<Path> jars = new ArrayList<>();
    List<Path> own = installation.jarsNamed("");
    for (Artifact artifact : libraries.resolve(each -> isNew(each, own))) {
      Path file = artifact.getFile().toPath();
      if (Files.isDirectory(file)) {
        entries.add(file.toRealPath());
      } else {
        addedVersions.put(keyOf(artifact), artifact.getVersion());
        coordinates.put(file, keyOf(artifact) + ":" + artifact.getVersion());
        addSources(
            file.resolveSibling(
                artifact.getArtifactId() + "-" + artifact.getBaseVersion() + "-sources.jar"));
        jars.add(file);
      }
    }
    Optional<Rebuilds.Reload> reload =
        rebuilds.reload(entries.stream().filter(local::contains).toList());
    List<Path> copies = new ArrayList<>();
    List<Path> originals = new ArrayList<>();
    for (Path entry : entries) {
      if (!local.contains(entry)) {
        copies.add(rebuilds.add(entry));
        local.add(entry);
        originals.add(entry);
        addSources(
            Path.of(
                entry
                    .toString()
                    .replaceFirst("\\.jar$", "-sources.jar")
                    .replaceFirst("/(target/classes|build/classes/java/main)$", "/src/main/java")));
      }
    }
    List<String> names =
        Stream.concat(originals.stream(), jars.stream().filter(jar -> !added.contains(jar)))
            .map(entry -> String.valueOf(Files.isDirectory(entry) ? entry : entry.getFileName()))
            .toList();
    // Behind its copy, a folder gives its resources, and a jar those that its manifest names.
    jars.addAll(
        0, Stream.concat(copies.stream(), originals.stream().filter(Files::isDirectory)).toList());
    jars.removeIf(jar -> !added.add(jar));
    Stream.concat(jars.stream(), originals.stream()).distinct().forEach(loader::addJar);
    reload.map(Rebuilds.Reload::jar).filter(added::add).ifPresent(jars::add);
    if (!jars.isEmpty()) {
      AddedDrivers.register();
    }
    return new Added(jars, names, reload.map(Rebuilds.Reload::changed).orElse(Set.of()));
  }

  private boolean isNew(Artifact artifact, List<Path> ownJars) {
    Pattern ownName =
        Pattern.compile(
            Pattern.quote(artifact.getGroupId() + "." + artifact.getArtifactId() + "-")
                + "(\\d.*)\\.jar");
    Optional<String> own =
        ownJars.stream()
            .map(jar -> ownName.matcher(jar.getFileName().toString()))
            .filter(Matcher::matches)
            .map(name -> name.group(1))
            .findFirst();
    own.ifPresent(version -> provided.add(artifact.getGroupId() + "." + artifact.getArtifactId()));
    Optional<String> present =
        own.or(() -> Optional.ofNullable(addedVersions.get(keyOf(artifact))));
    present
        .filter(
            version ->
                !version.equals(artifact.getVersion())
                    && !version.startsWith(artifact.getVersion() + "-"))
        .ifPresent(
            version ->
                warnings.add(
                    "%s:%s stays at %s, %s, not the %s asked for."
                        .formatted(
                            artifact.getGroupId(),
                            artifact.getArtifactId(),
                            version,
                            own.isPresent()
                                ? "Spark's or the kernel's own version"
                                : "which was added earlier",
                            artifact.getVersion())));
    return present.isEmpty();
  }

  /** For a process that isn't in the notebook's folder. */
  public void resolveAgainst(Path notebooksFolder) {
    folder = notebooksFolder;
  }

  Path fileOf(String typed) {
    return typed.startsWith("dbfs:/")
        ? Path.of(home.dbfs() + DbfsPaths.parse(typed).toUri().getPath())
        : folder.resolve(typed.replaceFirst("^file:", ""));
  }

  private Path localJar(String typed) throws IOException {
    Path file = fileOf(typed);
    if (Files.isDirectory(file)) {
      return file.toRealPath();
    }
    if (!Files.isRegularFile(file)) {
      throw new FileNotFoundException(typed + " does not exist.");
    }
    Path jar = file.toRealPath();
    try (JarFile contents = new JarFile(jar.toFile())) {
      contents.stream()
          .map(JarEntry::getName)
          .filter(
              name ->
                  name.endsWith(".class")
                      && !name.endsWith("module-info.class")
                      && !local.contains(jar))
          .filter(name -> loader.getResource(name) != null)
          .findFirst()
          .ifPresent(
              name ->
                  warnings.add(
                      typed
                          + " has classes that the kernel has already, such as "
                          + name
                          + ". The kernel's versions win."));
    } catch (ZipException e) {
      throw new IOException(typed + " is not a jar file.", e);
    }
    return jar;
  }

  private static String keyOf(Artifact artifact) {
    return artifact.getGroupId() + ":" + artifact.getArtifactId() + ":" + artifact.getClassifier();
  }
}
