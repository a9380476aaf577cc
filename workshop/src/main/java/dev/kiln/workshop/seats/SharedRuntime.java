package dev.kiln.workshop.seats;

import dev.kiln.home.Home;
import dev.kiln.home.Installation;
import dev.kiln.home.PythonEnvironment;
import dev.kiln.workshop.seats.Workshop.Seat;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * The programs that seats run, in places where they can read them.
 *
 * @param python the environment with JupyterHub
 */
public record SharedRuntime(Installation installation, Path cache, Path python) {
  private static final Path USUAL_CACHE = Path.of("/var/cache/kiln");

  /** Fetches what is missing, and puts the kernel and the extension under {@code prefix}. */
  public static SharedRuntime prepare(Seat anySeat, Path prefix) throws IOException {
    Path cache = Home.variable("KILN_CACHE").orElse(USUAL_CACHE).toAbsolutePath();
    Programs.run("install", "-d", "-m", "755", cache);
    for (Path needed : List.of(cache, anySeat.folder(), Installation.java())) {
      if (!SeatUsers.can(anySeat, "-x", needed)) {
        throw new IOException(
            "The seats' users can't reach "
                + needed
                + ". Put it where all users can, outside any home folder.");
      }
    }
    Installation installation = Installation.current();
    if (!SeatUsers.can(anySeat, "-x", installation.launcher())) {
      installation = copy(installation, cache.resolve("installation"));
    }
    Path python = PythonEnvironment.HUB.ensure(cache);
    ProcessBuilder install =
        new ProcessBuilder(
            installation.launcher().toString(), "install", "--prefix", prefix.toString());
    install.environment().put("KILN_CACHE", cache.toString());
    if (install
            .inheritIO()
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .start()
            .onExit()
            .join()
            .exitValue()
        != 0) {
      throw new IOException(
          "The kernel could not be installed for the seats. The reason is above.");
    }
    Programs.run("chmod", "-R", "a+rX", cache);
    return new SharedRuntime(installation, cache, python);
  }

  /** A seat's whole environment, but for its own names and folders. */
  public Map<String, String> environment(Path prefix) {
    return Map.of(
        "PATH", Installation.java().getParent() + ":/usr/local/bin:/usr/bin:/bin",
        "LANG", "C.UTF-8",
        "KILN_CACHE", cache.toString(),
        "JUPYTER_PATH", prefix.resolve("share/jupyter").toString(),
        "JUPYTER_CONFIG_PATH", installation.shared("jupyter").toString());
  }

  /**
   * The files keep their times, by which the class archive knows them. The lessons hold solutions.
   */
  private static Installation copy(Installation original, Path copy) throws IOException {
    org.apache.commons.io.FileUtils.deleteDirectory(copy.toFile());
    Programs.run("cp", "-R", "--preserve=mode,timestamps", original.root(), copy);
    org.apache.commons.io.FileUtils.deleteDirectory(copy.resolve("notebooks").toFile());
    return new Installation(copy);
  }
}
