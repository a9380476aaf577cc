package dev.kiln.packaging;

import com.google.common.primitives.Bytes;
import dev.kiln.home.Installation;
import dev.kiln.job.Needs;
import dev.kiln.kernel.libraries.Entries;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What a job takes along of Kiln and of its libraries, and what it leaves to {@code --packages}.
 */
record Bundle(String code, Installation installation) {
  private static final String[] ALWAYS = {
    "dev.kiln.kiln-job",
    "dev.kiln.kiln-workspace",
    "dev.kiln.kiln-magics",
    "dev.kiln.kiln-display",
    "dev.kiln.kiln-spark",
    "dev.kiln.kiln-dbfs",
    "dev.kiln.kiln-kernel",
    "dev.kiln.kiln-home",
    "org.ow2.asm."
  };

  /** The libraries that Kiln has and Spark lacks, by the words that show their use. */
  private static final Map<String, List<String>> ON_DEMAND =
      Map.of(
          "read_?files|org\\.apache\\.poi",
              List.of(
                  "org.apache.poi.",
                  "org.apache.xmlbeans.",
                  "com.github.pjfanning.",
                  "com.github.virtuald.",
                  "com.zaxxer.SparseBitSet"),
          "avro", List.of("org.apache.spark.spark-avro"),
          "postgresql", List.of("org.postgresql."),
          "sqlite", List.of("org.xerial.sqlite"),
          "picocli", List.of("info.picocli."),
          "commonmark", List.of("org.commonmark."));

  /** A table with no format named is Delta's, as in the notebook. */
  private static final Pattern DELTA =
      Pattern.compile(
          "(?is)\\bdelta\\b|read_?files|cloudFiles|saveAsTable|toTable|writeTo\\(|(?<!ServiceLoader)\\.(save|load|start)\\(\\s*(?!new |Files\\.)[^)\\s]|\\bQUALIFY\\b|\\b(iff|charindex|getdate)\\s*\\("
              + "|\\b(CREATE|REPLACE)\\s+(EXTERNAL\\s+)?TABLE\\s+(?![^;]*\\bUSING\\s+(parquet|csv|json|orc|avro|jdbc|iceberg))");

  /** Signatures, and what describes one jar alone. */
  private static final Pattern LEFT_OUT =
      Pattern.compile(
          "(?i)META-INF/([^/]+\\.(SF|DSA|RSA|EC)|MANIFEST\\.MF|INDEX\\.LIST|maven/.*)|(.*/)?module-info\\.class|dev/kiln/.*\\.java");

  /** Takes all the text of a job's cells. */
  Set<Needs> needs(boolean hasPlainSql) {
    Set<Needs> needs = EnumSet.noneOf(Needs.class);
    // A chain that names its format needs no default.
    if (!hasPlainSql
        || DELTA
            .matcher(
                code.replaceAll(
                    "\\.format\\(\"(?!delta|cloudFiles)\\w+\"\\)(?:(?!\\.write)[^;])*+", ""))
            .find()) {
      needs.add(Needs.DELTA);
    }
    if (Pattern.compile("(?i)\\biceberg\\b").matcher(code).find()) {
      needs.add(Needs.ICEBERG);
    }
    return needs;
  }

  /** Maven's coordinates, with the versions that Kiln has. */
  List<String> packagesFor(Set<Needs> needs) throws IOException {
    List<String> packages = new ArrayList<>();
    for (Needs each : needs) {
      packages.add(
          each == Needs.DELTA
              ? coordinatesOf("io.delta", "delta-spark_")
              : coordinatesOf("org.apache.iceberg", "iceberg-spark-runtime"));
    }
    return packages;
  }

  String coordinatesOf(String group, String artifactStart) throws IOException {
    return group
        + ":"
        + String.valueOf(installation.jarsNamed(group + "." + artifactStart).get(0).getFileName())
            .substring(group.length() + 1)
            .replaceFirst("-([\\d.]+)\\.jar$", ":$1");
  }

  List<Path> runtime() throws IOException {
    Stream<String> used =
        ON_DEMAND.entrySet().stream()
            .filter(
                each ->
                    Pattern.compile(each.getKey(), Pattern.CASE_INSENSITIVE).matcher(code).find())
            .flatMap(each -> each.getValue().stream());
    return installation.jarsNamed(Stream.concat(Stream.of(ALWAYS), used).toArray(String[]::new));
  }

  /**
   * The files of several jars and folders. The first of a name wins, but lists of services and
   * licences are joined.
   */
  static Map<String, byte[]> merged(List<Path> entries) throws IOException {
    Map<String, byte[]> files = new LinkedHashMap<>();
    for (Path entry : entries) {
      boolean isKilns = String.valueOf(entry.getFileName()).startsWith("dev.kiln.");
      Entries.read(
              entry,
              name -> !LEFT_OUT.matcher(name).matches() && !(isKilns && name.startsWith("log4j")))
          .forEach(
              (name, content) ->
                  files.merge(
                      name,
                      content,
                      (first, later) ->
                          name.matches("META-INF/(services/.*|LICENSE.*|NOTICE.*)|reference\\.conf")
                              ? Bytes.concat(first, new byte[] {'\n'}, later)
                              : first));
    }
    return files;
  }
}
