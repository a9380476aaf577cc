package dev.kiln.magics.maven;

import static java.util.stream.Collectors.joining;

import dev.kiln.kernel.output.Output;
import dev.kiln.spark.session.SparkRuntime;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Adds libraries to the running process and to its executors, for one notebook's cells. */
public record LibraryInstaller(Libraries libraries, SparkRuntime spark, Output output) {
  /** Adds what the {@link Libraries#SETTINGS} among these name. */
  public void addFromSettings(Map<String, String> settings)
      throws IOException, InterruptedException {
    distribute(libraries.addFromSettings(settings));
  }

  /** Sends on what has just joined the class loader, and tells the user. */
  void install(List<Path> added) throws IOException, InterruptedException {
    distribute(added);
    output.println(
        added.isEmpty()
            ? "Nothing new to add."
            : "Added "
                + added.stream()
                    .map(jar -> String.valueOf(jar.getFileName()))
                    .collect(joining(", ")));
  }

  private void distribute(List<Path> jars) throws IOException, InterruptedException {
    libraries.takeWarnings().forEach(output::warn);
    for (Path jar : jars) {
      spark.addJar(jar);
    }
  }
}
