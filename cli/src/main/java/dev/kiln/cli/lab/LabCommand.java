package dev.kiln.cli.lab;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.kiln.cli.run.FastStart;
import dev.kiln.home.Home;
import dev.kiln.home.Installation;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code kiln lab}. */
@Command(
    name = "lab",
    description =
        "Opens JupyterLab with Kiln's kernel. The first run installs JupyterLab into your cache folder.",
    footer = "%nExample: kiln lab ~/notebooks --port 8890")
public final class LabCommand implements Callable<Integer> {
  private static final Duration STOP_DEADLINE = Duration.ofSeconds(15);

  @Parameters(
      paramLabel = "DIR",
      arity = "0..1",
      description =
          "The folder to open. Default: notebooks/ in a checkout, else the current folder.")
  private Path folder = Path.of(System.getProperty("kiln.notebooks", ""));

  @Option(names = "--no-browser", description = "Only print the address.")
  private boolean noBrowser;

  @Option(
      names = "--port",
      paramLabel = "N",
      description = "The port on 127.0.0.1. Default: the first free one from 8888.")
  private @Nullable Integer port;

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (!Files.isDirectory(folder.toAbsolutePath())) {
      throw new FileNotFoundException(folder + " is not a folder.");
    }
    Home home = Home.fromEnvironment().open();
    Path environment =
        PythonEnvironment.ensure("lab", Installation.current().shared("lab-requirements.txt"));
    FastStart.prepare();
    int chosen =
        port != null
            ? port
            : IntStream.range(8888, 9888).filter(LabCommand::isFree).findFirst().orElseThrow();
    if (!isFree(chosen)) {
      throw new IOException("Port " + chosen + " is in use. Choose another with --port.");
    }
    // Jupyter takes a token that is given to it for a password, and leaves it out of what it
    // prints.
    String token =
        Optional.ofNullable(System.getenv("JUPYTER_TOKEN"))
            .filter(given -> !given.isEmpty())
            .orElse(UUID.randomUUID().toString().replace("-", ""));

    Process lab = jupyter(home, environment, chosen, token).start();
    Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(lab), "kiln-stop-lab"));
    while (lab.isAlive() && !isListening(chosen)) {
      Thread.sleep(100);
    }
    if (lab.isAlive()) {
      System.out.println(
          "Kiln is running at http://127.0.0.1:"
              + chosen
              + "/lab?token="
              + URLEncoder.encode(token, UTF_8));
      System.out.println("Press Ctrl-C to stop it.");
    }
    return lab.waitFor();
  }

  private ProcessBuilder jupyter(Home home, Path environment, int chosen, String token)
      throws IOException {
    // Jupyter's settings and state live in the home, apart from the user's own Jupyter.
    Path jupyter = home.root().resolve("jupyter");
    KernelSpec.install(jupyter.resolve("data"));
    LabExtension.install(jupyter.resolve("data"));
    // The first asks to fetch news. The second logs errors for a kernel that has no debugger.
    Map<String, Boolean> disabled =
        Map.of(
            "@jupyterlab/apputils-extension:announcements",
            true,
            "@jupyterlab/debugger-extension",
            true);
    Path pageConfig =
        Files.createDirectories(jupyter.resolve("config/labconfig")).resolve("page_config.json");
    if (!Files.exists(pageConfig)) {
      new ObjectMapper().writeValue(pageConfig.toFile(), Map.of("disabledExtensions", disabled));
    }
    ProcessBuilder builder =
        new ProcessBuilder(
            environment.resolve("bin/python").toString(),
            "-I",
            "-m",
            "jupyterlab",
            "--config=" + Installation.current().shared("jupyter_lab_config.py"));
    builder
        .environment()
        .putAll(
            Map.of(
                "JUPYTER_CONFIG_DIR", jupyter.resolve("config").toString(),
                "JUPYTER_DATA_DIR", jupyter.resolve("data").toString(),
                "JUPYTER_RUNTIME_DIR", home.run().resolve("jupyter").toString(),
                "KILN_HOME", home.root().toString(),
                "KILN_LAB",
                    new ObjectMapper()
                        .writeValueAsString(
                            Map.of("port", chosen, "token", token, "browser", !noBrowser))));
    return builder
        .directory(folder.toAbsolutePath().toFile())
        .redirectOutput(ProcessBuilder.Redirect.INHERIT)
        .redirectError(ProcessBuilder.Redirect.INHERIT);
  }

  private static void stop(Process lab) {
    lab.destroy();
    lab.onExit()
        .completeOnTimeout(lab, STOP_DEADLINE.toSeconds(), TimeUnit.SECONDS)
        .join()
        .destroyForcibly();
  }

  private static boolean isFree(int candidate) {
    try (ServerSocket socket = new ServerSocket(candidate, 1, InetAddress.getLoopbackAddress())) {
      return socket.isBound();
    } catch (IOException e) {
      return false;
    }
  }

  private static boolean isListening(int chosen) {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), chosen)) {
      return socket.isConnected();
    } catch (IOException e) {
      return false;
    }
  }
}
