package dev.kiln.home;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** The folder that this Kiln was built or unpacked into. Kiln never writes there. */
public record Installation(Path root) {
  private static final int NEWEST_JDK = 25;

  /** The installation whose {@code jars} folder holds the running code. */
  public static Installation current() {
    try {
      Path jar =
          Path.of(Installation.class.getProtectionDomain().getCodeSource().getLocation().toURI());
      return new Installation(jar.resolve("../..").normalize());
    } catch (URISyntaxException e) {
      throw new IllegalStateException("Kiln's own jar has no usable path", e);
    }
  }

  public static String version() {
    return requireNonNullElse(Installation.class.getPackage().getImplementationVersion(), "dev");
  }

  public static Path java() {
    return Path.of(System.getProperty("java.home"), "bin", "java");
  }

  /** Fails for a Java that has no compiler, or is too new for Spark's Hadoop. */
  public static void requireUsableJdk() throws IOException {
    boolean hasCompiler = ModuleLayer.boot().findModule("jdk.compiler").isPresent();
    if (!hasCompiler || Runtime.version().feature() > NEWEST_JDK) {
      throw new IOException(
          "Kiln needs JDK 17, 21 or 25, and %s is %s. Install one, and set JAVA_HOME to it."
              .formatted(
                  System.getProperty("java.home"),
                  hasCompiler
                      ? "JDK " + Runtime.version().feature()
                      : "a runtime with no compiler"));
    }
  }

  public Path launcher() {
    return root.resolve("bin/kiln");
  }

  public Path jars() {
    return root.resolve("jars");
  }

  public Path datasets() {
    return root.resolve("datasets");
  }

  /** A file that ships with Kiln and is not code. */
  public Path shared(String name) {
    return root.resolve("share").resolve(name);
  }

  /** Kiln's own jars that a kernel and its executors need. */
  public List<Path> kernelJars() throws IOException {
    List<Path> own = new ArrayList<>(jarsNamed("dev.kiln."));
    own.removeAll(
        jarsNamed(
            "dev.kiln.kiln-cli",
            "dev.kiln.kiln-job",
            "dev.kiln.kiln-packaging",
            "dev.kiln.kiln-jupyter",
            "dev.kiln.kiln-runner",
            "dev.kiln.kiln-server",
            "dev.kiln.kiln-workshop"));
    return own;
  }

  /** The jars whose file names, {@code group.artifact-version.jar}, begin with any prefix. */
  public List<Path> jarsNamed(String... prefixes) throws IOException {
    try (Stream<Path> all = Files.list(jars())) {
      return all.filter(
              jar -> Arrays.stream(prefixes).anyMatch(jar.getFileName().toString()::startsWith))
          .sorted()
          .toList();
    }
  }
}
