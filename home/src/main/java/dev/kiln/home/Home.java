package dev.kiln.home;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The folder that holds all of a user's state. Its layout is described in docs/home.md. */
public record Home(Path root) {
  public static final int FORMAT_VERSION = 1;

  /** {@code $KILN_HOME}, or else {@code ~/.kiln}. */
  public static Home fromEnvironment() {
    return new Home(
        variable("KILN_HOME").orElse(userHome().resolve(".kiln")).toAbsolutePath().normalize());
  }

  /**
   * Where things that can be rebuilt go: {@code $KILN_CACHE}, or else in the user's cache folder.
   */
  public static Path cache() {
    Path usual = variable("XDG_CACHE_HOME").orElse(userHome().resolve(".cache")).resolve("kiln");
    return variable("KILN_CACHE").orElse(usual).toAbsolutePath();
  }

  /** Sets up what is missing, and refuses a home that a later Kiln wrote. */
  public Home open() throws IOException {
    Path marker = root.resolve("format-version");
    if (Files.exists(marker)) {
      String version = TextFiles.read(marker).strip();
      if (!version.equals(String.valueOf(FORMAT_VERSION))) {
        throw new IOException(
            "The home %s has format version %s, and this Kiln reads version %d. Use a newer Kiln, or another KILN_HOME."
                .formatted(root, version, FORMAT_VERSION));
      }
    } else {
      Files.createDirectories(root);
      Files.setPosixFilePermissions(root, PosixFilePermissions.fromString("rwx------"));
      AtomicFiles.writePrivate(marker, (FORMAT_VERSION + "\n").getBytes(UTF_8));
    }
    if (!Files.isWritable(root)) {
      throw new IOException(
          "The home "
              + root
              + " is read-only. Make it writable, or set KILN_HOME to a copy that is.");
    }
    for (Path folder : List.of(dbfs(), conf(), jars(), logs(), catalog(), secrets(), run())) {
      Files.createDirectories(
          folder,
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    }
    return this;
  }

  public Path dbfs() {
    return root.resolve("dbfs");
  }

  public Path conf() {
    return root.resolve("conf");
  }

  public Path jars() {
    return root.resolve("jars");
  }

  public Path logs() {
    return root.resolve("logs");
  }

  public Path catalog() {
    return root.resolve("catalog");
  }

  /** Changes to tables that are under way, or were when their process died. */
  public Path pendingChanges() {
    return catalog().resolve("pending");
  }

  public Path secrets() {
    return root.resolve("secrets");
  }

  /** Locks and the running service's address. Nothing here outlives the processes that use it. */
  public Path run() {
    return root.resolve("run");
  }

  public Path sparkDefaultsFile() {
    return conf().resolve("spark-defaults.conf");
  }

  /** The user's Spark settings, in Spark's own format: Java properties, in UTF-8. */
  public Map<String, String> sparkDefaults() throws IOException {
    Properties properties = new Properties();
    if (Files.exists(sparkDefaultsFile())) {
      try {
        properties.load(new StringReader(TextFiles.read(sparkDefaultsFile())));
      } catch (IllegalArgumentException e) {
        throw new IOException(sparkDefaultsFile() + " can't be read: " + e.getMessage(), e);
      }
    }
    Map<String, String> settings = new TreeMap<>();
    properties
        .stringPropertyNames()
        .forEach(key -> settings.put(key, properties.getProperty(key).strip()));
    return settings;
  }

  /** The jars that the user has put in {@code jars/}. */
  public List<Path> userJars() throws IOException {
    if (!Files.isDirectory(jars())) {
      return List.of();
    }
    try (Stream<Path> files = Files.list(jars())) {
      return files
          .filter(file -> file.toString().toLowerCase(Locale.ROOT).endsWith(".jar"))
          .sorted()
          .toList();
    }
  }

  public static Path userHome() {
    return variable("HOME").orElse(Path.of(System.getProperty("user.home")));
  }

  /** An environment variable, unless it is unset or empty. */
  public static Optional<String> setting(String name) {
    return Optional.ofNullable(System.getenv(name)).filter(value -> !value.isEmpty());
  }

  /** The path in an environment variable. */
  public static Optional<Path> variable(String name) {
    return setting(name).map(Path::of);
  }
}
