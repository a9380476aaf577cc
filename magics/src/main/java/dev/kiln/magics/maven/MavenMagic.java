package dev.kiln.magics.maven;

import static java.util.stream.Collectors.joining;

import dev.kiln.dbfs.DbfsPaths;
import dev.kiln.home.Home;
import dev.kiln.home.Installation;
import dev.kiln.kernel.Kernel;
import dev.kiln.kernel.Magic;
import dev.kiln.kernel.cell.CellFailure;
import dev.kiln.kernel.cell.Code;
import dev.kiln.kernel.output.MimeBundle;
import dev.kiln.magics.cells.SparkAccess;
import dev.kiln.magics.fs.Words;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.zip.ZipException;
import org.eclipse.aether.artifact.Artifact;

/** {@code %maven}: adds libraries to the running kernel and its executors. */
public final class MavenMagic implements Magic {
  private final Kernel kernel;
  private final SparkAccess spark;
  private final Map<String, String> addedVersions = new HashMap<>();
  private final Set<Path> addedJars = new HashSet<>();

  public MavenMagic(Kernel kernel, SparkAccess spark) {
    this.kernel = kernel;
    this.spark = spark;
  }

  @Override
  public String name() {
    return "maven";
  }

  @Override
  public String usage() {
    return "%maven [--offline] GROUP:ARTIFACT:VERSION or FILE.jar ...  adds libraries to the kernel and the executors";
  }

  @Override
  public Optional<MimeBundle> run(Code body) throws IOException, InterruptedException {
    List<String> words =
        new ArrayList<>(Words.split(body.text()).stream().map(Words.Word::text).toList());
    boolean offline = words.remove("--offline");
    if (words.isEmpty()) {
      throw new CellFailure("UsageError", usage());
    }
    Map<Boolean, List<String>> byIsFile =
        words.stream()
            .collect(
                Collectors.partitioningBy(word -> word.toLowerCase(Locale.ROOT).endsWith(".jar")));
    Set<String> shadowed = new LinkedHashSet<>();
    List<Path> jars = new ArrayList<>();
    for (String file : byIsFile.getOrDefault(true, List.of())) {
      jars.add(localJar(file, shadowed));
    }
    List<Artifact> libraries =
        byIsFile.getOrDefault(false, List.of()).stream().map(Resolver::parse).toList();
    if (!libraries.isEmpty()) {
      List<Path> own = Installation.current().jarsNamed("");
      for (Artifact artifact :
          Resolver.resolve(libraries, offline, each -> isNew(each, own, shadowed))) {
        addedVersions.put(keyOf(artifact), artifact.getVersion());
        jars.add(artifact.getFile().toPath());
      }
    }
    jars.removeIf(addedJars::contains);
    for (Path jar : jars) {
      spark.runtime().addJar(jar);
      kernel.java().addJar(jar);
      addedJars.add(jar);
    }
    shadowed.forEach(kernel.output()::warn);
    kernel
        .output()
        .println(
            jars.isEmpty()
                ? "Nothing new to add."
                : "Added "
                    + jars.stream()
                        .map(jar -> jar.getFileName().toString())
                        .collect(joining(", ")));
    return Optional.empty();
  }

  private boolean isNew(Artifact artifact, List<Path> ownJars, Set<String> shadowed) {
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
    Optional<String> present =
        own.or(() -> Optional.ofNullable(addedVersions.get(keyOf(artifact))));
    present
        .filter(
            version ->
                !version.equals(artifact.getVersion())
                    && !version.startsWith(artifact.getVersion() + "-"))
        .ifPresent(
            version ->
                shadowed.add(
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

  private Path localJar(String typed, Set<String> shadowed) throws IOException {
    Path file =
        typed.startsWith("dbfs:/")
            ? Path.of(Home.fromEnvironment().dbfs() + DbfsPaths.parse(typed).toUri().getPath())
            : Path.of(typed.replaceFirst("^file:", ""));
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
                      && !addedJars.contains(jar))
          .filter(name -> kernel.java().classLoader().getResource(name) != null)
          .findFirst()
          .ifPresent(
              name ->
                  shadowed.add(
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
