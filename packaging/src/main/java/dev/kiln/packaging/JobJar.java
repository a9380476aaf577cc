package dev.kiln.packaging;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.kiln.home.AtomicFiles;
import dev.kiln.home.Installation;
import dev.kiln.kernel.libraries.Entries;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.apache.commons.io.FileUtils;

/** Compiles a job with plain javac, and packs it with all that Spark lacks. */
final class JobJar {
  /** The oldest Java that Spark 4.1 runs on. */
  static final int RELEASE = 17;

  private JobJar() {}

  static void write(Packager.Job job, Path target) throws IOException {
    Path scratch = Files.createTempDirectory("kiln-package-");
    try {
      List<Path> libraries =
          Stream.of(job.runtime(), job.local(), job.libraries().keySet())
              .flatMap(Collection::stream)
              .toList();
      Path classes = compile(job, libraries, scratch);
      Map<String, byte[]> files = new LinkedHashMap<>();
      files.put(JarFile.MANIFEST_NAME, manifestOf(job.mainClass()));
      files.putAll(Bundle.merged(Stream.concat(Stream.of(classes), libraries.stream()).toList()));
      Entries.writeJar(scratch.resolve("job.jar"), files);
      Files.createDirectories(target.toAbsolutePath().getParent());
      AtomicFiles.write(target, Files.readAllBytes(scratch.resolve("job.jar")));
    } finally {
      FileUtils.deleteDirectory(scratch.toFile());
    }
  }

  private static Path compile(Packager.Job job, List<Path> libraries, Path scratch)
      throws IOException {
    Path classes = Files.createDirectory(scratch.resolve("classes"));
    Function<Stream<Path>, String> path =
        entries -> entries.map(Path::toString).collect(joining(File.pathSeparator));
    List<String> arguments =
        new ArrayList<>(
            List.of(
                "--release",
                String.valueOf(RELEASE),
                "-g",
                "-parameters",
                "-nowarn",
                "-encoding",
                "UTF-8",
                "-d",
                classes.toString(),
                "-cp",
                path.apply(
                    Stream.concat(
                        Installation.current().jarsNamed("").stream(), libraries.stream())),
                // Spark's jars name processors of their own.
                "-processorpath",
                path.apply(
                    Stream.concat(
                        Stream.of(classes), libraries.stream().skip(job.runtime().size())))));
    for (Map.Entry<String, String> source : job.sources().entrySet()) {
      Path file = scratch.resolve(source.getKey());
      Files.createDirectories(file.getParent());
      arguments.add(Files.writeString(file, source.getValue()).toString());
    }
    ByteArrayOutputStream messages = new ByteArrayOutputStream();
    if (ToolProvider.getSystemJavaCompiler()
            .run(null, messages, messages, arguments.toArray(String[]::new))
        != 0) {
      throw new IOException(
          "The job doesn't compile as Java "
              + RELEASE
              + ". Give a folder in place of the jar, to see its source.\n"
              + messages.toString(UTF_8).replace(scratch + "/", ""));
    }
    return classes;
  }

  private static byte[] manifestOf(String mainClass) throws IOException {
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
    manifest.getMainAttributes().put(Attributes.Name.MAIN_CLASS, mainClass);
    manifest.getMainAttributes().put(Attributes.Name.MULTI_RELEASE, "true");
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    manifest.write(bytes);
    return bytes.toByteArray();
  }
}
