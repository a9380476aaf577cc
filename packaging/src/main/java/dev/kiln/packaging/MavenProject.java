package dev.kiln.packaging;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Resources;
import dev.kiln.home.Installation;
import dev.kiln.kernel.libraries.Entries;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import org.apache.commons.io.file.PathUtils;
import org.apache.commons.text.StringSubstitutor;

/**
 * Writes a job as a Maven project. What no repository has lies in one of the project's own, {@code
 * lib/}.
 */
final class MavenProject {
  private MavenProject() {}

  static void write(Packager.Job job, Path folder) throws IOException {
    if (Files.exists(folder) && !PathUtils.isEmptyDirectory(folder)) {
      throw new IOException(
          folder
              + " exists and is not empty, so nothing was written. For a jar, end the name in .jar.");
    }
    for (Map.Entry<String, String> source : job.sources().entrySet()) {
      write(folder.resolve("src/main/java").resolve(source.getKey()), source.getValue());
    }
    List<String> dependencies =
        new ArrayList<>(List.of(install(folder, "kiln-runtime", job.runtime())));
    if (!job.local().isEmpty()) {
      dependencies.add(install(folder, "local-classes", job.local()));
    }
    job.libraries().values().forEach(coordinates -> dependencies.add(dependency(coordinates, "")));
    String spark =
        new Bundle("", Installation.current()).coordinatesOf("org.apache.spark", "spark-sql_");
    boolean usesMllib =
        job.sources().values().stream().anyMatch(source -> source.contains("org.apache.spark.ml"));
    Stream.concat(
            Stream.of(usesMllib ? spark.replace("spark-sql", "spark-mllib") : spark),
            job.packages().stream())
        .forEach(coordinates -> dependencies.add(dependency(coordinates, "provided")));

    String artifact =
        job.name()
            .toLowerCase(Locale.ROOT)
            .replaceAll("[^a-z0-9]+", "-")
            .replaceFirst("^-?$", "job");
    StringSubstitutor blanks =
        new StringSubstitutor(
            Map.of(
                "artifact",
                artifact,
                "main",
                job.mainClass(),
                "class",
                job.mainClass().replaceFirst(".*\\.", ""),
                "dependencies",
                String.join("", dependencies).stripTrailing(),
                "packages",
                job.packages().isEmpty()
                    ? ""
                    : "--packages " + String.join(",", job.packages()) + " "),
            "@{",
            "}");
    write(folder.resolve("pom.xml"), blanks.replace(template("pom.xml")));
    write(folder.resolve("README.md"), blanks.replace(template("README.md")));
    write(
        folder.resolve("src/test/java/" + job.mainClass().replace('.', '/') + "Test.java"),
        blanks.replace(template("JobTest.java")));
  }

  /** The version is the content's, since Maven keeps for good what it has once fetched. */
  private static String install(Path project, String artifact, List<Path> entries)
      throws IOException {
    Map<String, byte[]> files = Bundle.merged(entries);
    CRC32 checksum = new CRC32();
    files.values().forEach(checksum::update);
    String version = "1-" + Long.toHexString(checksum.getValue());
    Path base =
        project.resolve("lib/job/" + artifact + "/" + version + "/" + artifact + "-" + version);
    write(
        Path.of(base + ".pom"),
        "<project><modelVersion>4.0.0</modelVersion><groupId>job</groupId><artifactId>%s</artifactId><version>%s</version></project>\n"
            .formatted(artifact, version));
    Entries.writeJar(Path.of(base + ".jar"), files);
    return dependency("job:" + artifact + ":" + version, "");
  }

  /** One that goes into the jar brings no others: those that Spark lacks are all listed. */
  private static String dependency(String coordinates, String scope) {
    String[] parts = coordinates.split(":", -1);
    String classifier =
        parts.length > 3 && !parts[2].isEmpty()
            ? "  <classifier>" + parts[2] + "</classifier>\n"
            : "";
    String rest =
        !scope.isEmpty()
            ? "  <scope>" + scope + "</scope>\n"
            : parts[0].equals("job")
                ? ""
                : "  <exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>\n";
    return "<dependency>\n  <groupId>%s</groupId>\n  <artifactId>%s</artifactId>\n  <version>%s</version>\n%s</dependency>"
        .formatted(parts[0], parts[1], parts[parts.length - 1], classifier + rest)
        .indent(4);
  }

  private static String template(String name) throws IOException {
    return Resources.toString(Resources.getResource(MavenProject.class, name + ".txt"), UTF_8);
  }

  private static void write(Path file, String text) throws IOException {
    Files.createDirectories(file.getParent());
    Files.writeString(file, text);
  }
}
