package dev.kiln.languages.python;

import static java.util.stream.Collectors.joining;

import dev.kiln.home.Home;
import dev.kiln.home.Installation;
import dev.kiln.home.PythonEnvironment;
import dev.kiln.magics.shell.DbfsNamespace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * The place of one notebook's virtual environment, which has the packages of a shared one below
 * those of its own {@code %pip}.
 */
final class PythonFolder {
  private final Home home;
  private final Installation installation;
  private final Path scratch;
  private final Path folder;

  PythonFolder(Home home, Installation installation, Path scratch) {
    this.home = home;
    this.installation = installation;
    this.scratch = scratch;
    this.folder = scratch.resolve("python-" + UUID.randomUUID());
  }

  /** The command that starts the notebook's Python. The first use may have to install PySpark. */
  ProcessBuilder command() throws IOException, InterruptedException {
    List<String> command =
        new ArrayList<>(
            List.of(
                interpreter(),
                "-B",
                installation.shared("python/kiln_start.py").toString(),
                folder.toString()));
    DbfsNamespace namespace = new DbfsNamespace(home.dbfs(), scratch);
    Optional<List<String>> withDbfs =
        namespace.isNeedless() ? Optional.of(List.of()) : namespace.prefixIfAllowed();
    withDbfs.ifPresent(command::addAll);
    ProcessBuilder builder = new ProcessBuilder(command);
    if (withDbfs.isEmpty()) {
      builder.environment().put("KILN_REDIRECT_DBFS", home.dbfs().toString());
    }
    // Delta's jar has its Python package.
    builder
        .environment()
        .put(
            "KILN_PYTHON_JARS",
            installation.jarsNamed("io.delta.delta-spark").stream()
                .map(Path::toString)
                .collect(joining(":")));
    return builder;
  }

  /** Spark keeps a process for each environment's UDFs for good, and starts it again if need be. */
  void stopWorkers() {
    if (Files.exists(folder)) {
      ProcessHandle.current()
          .descendants()
          .filter(
              process ->
                  process
                      .info()
                      .commandLine()
                      .filter(line -> line.contains(folder.getFileName().toString()))
                      .isPresent())
          .forEach(ProcessHandle::destroy);
    }
  }

  private String interpreter() throws IOException {
    Optional<String> own = Home.setting("KILN_PYTHON");
    return own.isPresent()
        ? own.get()
        : PythonEnvironment.PYSPARK.ensure(Home.cache()).resolve("bin/python").toString();
  }
}
