package dev.kiln.magics.maven;

import static java.util.stream.Collectors.joining;

import dev.kiln.kernel.Kernel;
import dev.kiln.kernel.cell.Code;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Adds libraries to the running process and to its executors, for one notebook's cells. */
public record LibraryInstaller(Libraries libraries, Cluster executors, Kernel kernel) {
  private static final int NAMED_FILES = 5;

  /** Where added libraries must go too. */
  public interface Cluster {
    void addJar(Path entry) throws IOException, InterruptedException;
  }

  /** Gives a kernel the magics that add libraries. */
  public void addMagics(Path scratch) {
    List.of(
            new MavenMagic(this),
            new MavenRepoMagic(libraries),
            new PomMagic(this, scratch),
            new ClassPathMagic("jars", this),
            new ClassPathMagic("classpath", this))
        .forEach(kernel.magics()::add);
    Map.of(
            "addMavenDependency",
            "maven",
            "addMavenDependencies",
            "maven",
            "addMavenRepo",
            "mavenRepo")
        .forEach(kernel.magics()::alias);
  }

  /** Adds what the {@link Libraries#SETTINGS} among these name. */
  public void addFromSettings(Map<String, String> settings)
      throws IOException, InterruptedException {
    distribute(libraries.addFromSettings(settings));
  }

  /** Sends on what has just joined the class loader, and tells the user. */
  void install(Libraries.Added added, Code cell) throws IOException, InterruptedException {
    distribute(added.entries());
    List<String> fresh = added.names();
    if (!fresh.isEmpty() || added.reloaded().isEmpty()) {
      kernel
          .output()
          .println(fresh.isEmpty() ? "Nothing new to add." : "Added " + String.join(", ", fresh));
    }
    if (!added.reloaded().isEmpty()) {
      List<String> changed =
          added.reloaded().stream()
              .map(
                  name ->
                      name.endsWith(".class")
                          ? name.replaceFirst("(\\$.*)?\\.class$", "").replace('/', '.')
                          : name)
              .distinct()
              .toList();
      kernel
          .output()
          .println(
              "Reloaded "
                  + changed.stream().limit(NAMED_FILES).collect(joining(", "))
                  + (changed.size() > NAMED_FILES
                      ? " and " + (changed.size() - NAMED_FILES) + " more"
                      : ""));
      kernel.java().followReloads(cell);
    }
  }

  private void distribute(List<Path> jars) throws IOException, InterruptedException {
    libraries.takeWarnings().forEach(kernel.output()::warn);
    for (Path jar : jars) {
      executors.addJar(jar);
    }
  }
}
