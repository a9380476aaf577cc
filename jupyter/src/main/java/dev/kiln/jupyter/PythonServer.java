package dev.kiln.jupyter;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** JupyterLab or JupyterHub, as a child that ends when this process does. */
public final class PythonServer {
  private static final Duration STOP_DEADLINE = Duration.ofSeconds(30);

  private final ProcessBuilder builder;

  /**
   * Prepares the command.
   *
   * @param config the file of settings, which gets {@code launch} from kiln_launch.py
   */
  public PythonServer(Path environment, String module, Path config, Map<String, ?> launch)
      throws IOException {
    builder =
        new ProcessBuilder(
                environment.resolve("bin/python").toString(),
                "-I",
                "-B",
                "-m",
                module,
                "--config=" + config)
            .redirectOutput(ProcessBuilder.Redirect.INHERIT)
            .redirectError(ProcessBuilder.Redirect.INHERIT);
    builder.environment().put("KILN_LAUNCH", new ObjectMapper().writeValueAsString(launch));
  }

  public Map<String, String> environment() {
    return builder.environment();
  }

  /**
   * Runs the server in a folder until it ends, or this process is told to.
   *
   * @param whenReady runs once {@code ready} holds
   * @param afterwards runs when the server has ended, in either case
   */
  public int run(Path folder, BooleanSupplier ready, Runnable whenReady, Runnable afterwards)
      throws IOException, InterruptedException {
    Process server = builder.directory(folder.toAbsolutePath().toFile()).start();
    Runnable stop =
        () -> {
          server.toHandle().destroy();
          server
              .onExit()
              .completeOnTimeout(server, STOP_DEADLINE.toSeconds(), TimeUnit.SECONDS)
              .join()
              .destroyForcibly();
          afterwards.run();
        };
    Runtime.getRuntime().addShutdownHook(new Thread(stop, "kiln-stop-server"));
    while (server.isAlive() && !ready.getAsBoolean()) {
      Thread.sleep(100);
    }
    if (server.isAlive()) {
      whenReady.run();
      System.out.println("Press Ctrl-C to stop it.");
    }
    return server.waitFor();
  }
}
