package dev.kiln.workspace.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.kiln.home.FileLocks;
import dev.kiln.home.Home;
import dev.kiln.home.Installation;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;

/**
 * A class-data archive of the libraries that a kernel loads, which halves its start. It fits one
 * JDK and one set of jars, and lies in the cache under a name made from both.
 */
public final class ClassArchive {
  private static final Duration KEPT_UNUSED = Duration.ofDays(30);

  /** The jars that most classes come from. Each class is looked for in every jar before its own. */
  private static final List<String> BUSIEST =
      List.of(
          "org.apache.spark.spark-catalyst",
          "org.scala-lang.scala-library",
          "org.scala-lang.scala-reflect",
          "org.apache.spark.spark-sql",
          "org.apache.spark.spark-core",
          "io.delta.delta-spark",
          "org.apache.hadoop.hadoop-client",
          "com.fasterxml.jackson.core",
          "org.apache.logging",
          "org.apache.parquet",
          "org.apache.hive.hive-",
          "org.datanucleus",
          "org.apache.iceberg",
          "org.apache.spark",
          "com.google.guava",
          "org.codehaus.janino",
          "com.fasterxml",
          "io.netty.netty-common",
          "io.netty.netty-buffer",
          "io.netty.netty-transport-4",
          "org.antlr",
          "org.zeromq",
          "org.json4s");

  /** Runs a kernel with extra JVM options through a sample of real work. */
  public interface Training {
    void run(List<String> jvmOptions) throws IOException;
  }

  private final List<Path> libraries;
  private final String owner;
  private final Path file;

  public ClassArchive(Installation installation) throws IOException {
    // Kiln's own jars are left out, so that rebuilding them doesn't spoil the archive.
    libraries =
        installation.jarsNamed("").stream()
            .filter(jar -> !jar.getFileName().toString().startsWith("dev.kiln."))
            .sorted(Comparator.comparingInt(ClassArchive::rank))
            .toList();
    owner = digest(installation.root() + " " + Installation.java());
    String contents =
        libraries.stream().map(jar -> jar + " " + jar.toFile().lastModified()).collect(joining());
    file =
        Home.cache()
            .resolve("classes")
            .resolve(owner + "-" + digest(Runtime.version() + contents) + ".jsa");
  }

  /** The jars that must open the class path, in this order, for the JVM to accept the archive. */
  List<Path> libraries() {
    return libraries;
  }

  List<String> jvmOptions() {
    return Files.exists(file)
        ? List.of(
            "-XX:SharedArchiveFile=" + file,
            // At a random address it would be slower to map, and no two kernels could share it.
            "-XX:+UnlockDiagnosticVMOptions",
            "-XX:ArchiveRelocationMode=0",
            "-Xlog:cds=off",
            "-Xlog:class+path=off")
        : List.of();
  }

  /** Makes the archive unless it is there. */
  public void ensure(Training training) throws IOException {
    // An image's or a workshop's archive is root's, and others only read it.
    if (Files.exists(file) && !Files.isWritable(file.getParent())) {
      return;
    }
    Path folder = Files.createDirectories(file.getParent());
    FileLocks.run(
        folder.resolve("lock"),
        () -> {
          if (!Files.exists(file)) {
            System.err.println(
                "kiln: preparing fast kernel starts. This takes about a minute, once.");
            removeOutdated(folder);
            create(folder, training);
          }
          Files.setLastModifiedTime(file, FileTime.from(Instant.now()));
        });
  }

  private void create(Path folder, Training training) throws IOException {
    Path classes = folder.resolve("classes.txt");
    Path partial = folder.resolve("partial");
    training.run(List.of("-XX:DumpLoadedClassList=" + classes, "-XX:TieredStopAtLevel=1"));
    Path log = folder.resolve("dump.log");
    Process dump =
        new ProcessBuilder(
                Installation.java().toString(),
                "-Xshare:dump",
                "-XX:SharedClassListFile=" + classes,
                "-XX:SharedArchiveFile=" + partial,
                KernelCommandLine.classPathOption(
                    libraries.stream().map(Path::toString).toList(), folder))
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    if (dump.onExit().join().exitValue() != 0) {
      throw new IOException("The JVM could not write the class archive. See " + log);
    }
    Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
  }

  private void removeOutdated(Path folder) throws IOException {
    long oldest = Instant.now().minus(KEPT_UNUSED).toEpochMilli();
    try (DirectoryStream<Path> archives = Files.newDirectoryStream(folder, "*.jsa")) {
      for (Path archive : archives) {
        if (archive.getFileName().toString().startsWith(owner)
            || archive.toFile().lastModified() < oldest) {
          Files.delete(archive);
        }
      }
    }
  }

  private static int rank(Path jar) {
    String name = jar.getFileName().toString();
    return (int) BUSIEST.stream().takeWhile(prefix -> !name.startsWith(prefix)).count();
  }

  private static String digest(String text) {
    return UUID.nameUUIDFromBytes(text.getBytes(UTF_8)).toString().substring(0, 8);
  }
}
