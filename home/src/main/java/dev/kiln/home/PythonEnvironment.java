package dev.kiln.home;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CancellationException;
import java.util.stream.Stream;

/** A Python environment in the cache, made by whichever tool the machine has. */
public enum PythonEnvironment {
  LAB("JupyterLab", "jupyter/lab-requirements.txt", "micromamba, mamba, conda, uv, python3"),
  PYSPARK("PySpark", "python/requirements.txt", "micromamba, mamba, conda, uv, python3"),
  /** Its proxy runs on Node.js, which only the conda tools can bring. */
  HUB("JupyterHub", "jupyter/hub-requirements.txt", "micromamba, mamba, conda");

  private static final String PYTHON = "python>=3.10";

  private final String title;
  private final String requirements;
  private final String tools;

  PythonEnvironment(String title, String requirements, String tools) {
    this.requirements = requirements;
    this.title = title;
    this.tools = tools;
  }

  /** The environment's folder, if it has been made. */
  public Optional<Path> existing(Path cache) throws IOException {
    Path environment = folderIn(cache);
    return Optional.of(environment)
        .filter(
            folder ->
                Files.exists(folder.resolve(".kiln-ready"))
                    && Files.exists(folder.resolve("bin/python")));
  }

  /** The environment's folder, after making it if need be. */
  public Path ensure(Path cache) throws IOException {
    Path environment = folderIn(cache);
    if (existing(cache).isEmpty()) {
      if (Files.exists(cache) && !Files.isWritable(cache)) {
        throw new IOException(
            title
                + " is not installed in "
                + cache
                + ", and this user can't write there. Its owner can run `kiln setup`.");
      }
      FileLocks.run(
          Files.createDirectories(cache).resolve(lowerName() + ".lock"),
          () -> createUnlessMadeMeanwhile(cache));
    }
    return environment;
  }

  /** The tools on this machine that could make it. */
  public List<String> installers() throws IOException {
    List<String> present =
        Arrays.stream(tools.split(", ")).filter(tool -> find(tool).isPresent()).toList();
    if (present.isEmpty()) {
      throw new IOException(
          title
              + " needs one of these on the PATH, and there is none: "
              + tools
              + (this == PYSPARK
                  ? ". Or set KILN_PYTHON to a Python that has it."
                  : ". `kiln run` works without."));
    }
    return present;
  }

  private String lowerName() {
    return name().toLowerCase(Locale.ROOT);
  }

  private List<String> packages() throws IOException {
    return Files.readAllLines(Installation.current().shared(requirements)).stream()
        .filter(line -> !line.isBlank() && !line.startsWith("#"))
        .toList();
  }

  private Path folderIn(Path cache) throws IOException {
    return cache.resolve(
        lowerName()
            + "-"
            + UUID.nameUUIDFromBytes(packages().toString().getBytes(UTF_8))
                .toString()
                .substring(0, 8));
  }

  private void createUnlessMadeMeanwhile(Path cache) throws IOException {
    if (existing(cache).isEmpty()) {
      create(folderIn(cache));
      Files.writeString(folderIn(cache).resolve(".kiln-ready"), "");
    }
  }

  private void create(Path environment) throws IOException {
    for (String tool : installers()) {
      System.err.println(
          "kiln: installing "
              + title
              + " with "
              + tool
              + " into "
              + environment
              + ". This takes a minute or two, once.");
      succeeds(List.of("rm", "-rf", "--", environment.toString()));
      if (steps(tool, environment.toString(), packages()).stream()
          .allMatch(PythonEnvironment::succeeds)) {
        return;
      }
    }
    throw new IOException(
        title
            + " could not be installed with "
            + String.join(" or ", installers())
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
                  // The whole package would bring Qt.
                  packages.stream()
                      .map(name -> name.replaceFirst("^matplotlib\\b", "matplotlib-base"))
                      .toList(),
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

  /** Its progress goes through {@code System.err}, which in a kernel is the running cell. */
  private static boolean succeeds(List<String> command) {
    try {
      Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
      process.getOutputStream().close();
      Thread progress =
          new Thread(
              () -> process.inputReader().lines().forEach(System.err::println), "kiln-install");
      progress.start();
      try {
        progress.join();
        return process.waitFor() == 0;
      } finally {
        process.toHandle().destroy();
      }
    } catch (IOException e) {
      System.err.println("kiln: " + e.getMessage());
      return false;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("The installation was interrupted.");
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
