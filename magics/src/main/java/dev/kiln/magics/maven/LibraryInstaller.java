package dev.kiln.magics.maven;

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

  /** Returns the new jars. */
  List<Path> add(List<String> files, List<String> coordinates, Resolver resolver)
      throws IOException, InterruptedException {
    List<Path> jars = libraries.add(files, coordinates, resolver);
    distribute(jars);
    return jars;
  }

  private void distribute(List<Path> jars) throws IOException, InterruptedException {
    libraries.takeWarnings().forEach(output::warn);
    for (Path jar : jars) {
      spark.addJar(jar);
    }
  }
}
