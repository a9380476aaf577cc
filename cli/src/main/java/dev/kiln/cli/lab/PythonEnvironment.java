package dev.kiln.cli.lab;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.kiln.home.FileLocks;
import dev.kiln.home.Home;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/** A Python environment in the user's cache, made by whichever tool the machine has. */
final class PythonEnvironment {
  private static final List<String> TOOLS =
      List.of("micromamba", "mamba", "conda", "uv", "python3");
  private static final String PYTHON = "python>=3.10";

  private PythonEnvironment() {}

  /**
   * The environment that has the requirements, after making it if need be.
   *
   * @param requirements one a line, under names that conda-forge and pip share
   */
  static Path ensure(String name, Path requirements) throws IOException {
    List<String> packages =
        Files.readAllLines(requirements).stream()
            .filter(line -> !line.isBlank() && !line.startsWith("#"))
            .toList();
    String version =
        UUID.nameUUIDFromBytes(packages.toString().getBytes(UTF_8)).toString().substring(0, 8);
    Path environment = Files.createDirectories(Home.cache()).resolve(name + "-" + version);
    Path finished = environment.resolve(".kiln-ready");
    FileLocks.run(
        Home.cache().resolve(name + ".lock"),
        () -> {
          if (!Files.exists(finished) || !Files.exists(environment.resolve("bin/python"))) {
            create(environment, packages);
            Files.writeString(finished, "");
          }
        });
    return environment;
  }

  private static void create(Path environment, List<String> packages) throws IOException {
    List<String> present = TOOLS.stream().filter(tool -> find(tool).isPresent()).toList();
    if (present.isEmpty()) {
      throw new IOException(
          "JupyterLab needs one of these on the PATH, and there is none: micromamba, mamba, conda, uv or python3 (3.10 or later). `kiln run` works without.");
    }
    for (String tool : present) {
      System.err.println(
          "kiln: installing JupyterLab with "
              + tool
              + " into "
              + environment
              + ". This happens once.");
      org.apache.commons.io.FileUtils.deleteDirectory(environment.toFile());
      if (steps(tool, environment.toString(), packages).stream()
          .allMatch(PythonEnvironment::succeeds)) {
        return;
      }
    }
    throw new IOException(
        "JupyterLab could not be installed with "
            + String.join(" or ", present)
            + ". The reasons are above.");
  }

  private static List<List<String>> steps(String tool, String environment, List<String> packages) {
    String program = find(tool).orElseThrow().toString();
    String python = environment + "/bin/python";
    return switch (tool) {
      case "uv" ->
          List.of(
              List.of(program, "venv", "--python", ">=3.10", environment),
              with(packages, program, "pip", "install", "--python", python));
      case "python3" ->
          List.of(
              List.of(program, "-m", "venv", environment),
              with(packages, python, "-m", "pip", "install"));
      default ->
          List.of(
              with(
                  packages,
                  program,
                  "create",
                  "--yes",
                  "--prefix",
                  environment,
                  "--override-channels",
                  "--channel",
                  "conda-forge",
                  PYTHON));
    };
  }

  private static List<String> with(List<String> packages, String... command) {
    return Stream.concat(Arrays.stream(command), packages.stream()).toList();
  }

  private static boolean succeeds(List<String> command) {
    try {
      return new ProcessBuilder(command).inheritIO().start().onExit().join().exitValue() == 0;
    } catch (IOException e) {
      System.err.println("kiln: " + e.getMessage());
      return false;
    }
  }

  /** The conda tools are often shell functions, whose programs a variable names. */
  private static Optional<Path> find(String tool) {
    Stream<Path> onPath =
        Arrays.stream(requireNonNullElse(System.getenv("PATH"), "").split(File.pathSeparator))
            .map(folder -> Path.of(folder, tool));
    Stream<Path> named =
        Stream.of("MAMBA_EXE", "CONDA_EXE")
            .flatMap(variable -> Home.variable(variable).stream())
            .filter(program -> program.endsWith(tool));
    return Stream.concat(onPath, named).filter(Files::isExecutable).findFirst();
  }
}
