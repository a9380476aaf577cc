package dev.kiln.jupyter;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kiln.home.Home;
import dev.kiln.home.Installation;
import dev.kiln.home.Listening;
import dev.kiln.home.PythonEnvironment;
import dev.kiln.home.Tokens;
import dev.kiln.runner.FastStart;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** JupyterLab for one user. */
public final class Lab {
  private Lab() {}

  /** Runs it on a folder and a home until it is stopped, and returns its exit status. */
  public static int run(
      Path folder, Home home, Listening listening, @Nullable Integer wantedPort, boolean browser)
      throws IOException, InterruptedException {
    Installation.requireUsableJdk();
    int port = listening.choosePort(wantedPort, 8888);
    Path environment = PythonEnvironment.LAB.ensure(Home.cache());
    FastStart.prepare();
    String token =
        Home.setting("KILN_TOKEN")
            .or(() -> Home.setting("JUPYTER_TOKEN"))
            .orElseGet(Tokens::create);
    String address =
        listening.address(false, port) + "/lab?token=" + URLEncoder.encode(token, UTF_8);

    // Jupyter's settings and state live in the home, apart from the user's own Jupyter.
    Path jupyter = home.root().resolve("jupyter");
    KernelSpec.install(jupyter.resolve("data"));
    LabExtension.install(jupyter.resolve("data"));
    Path settings = Installation.current().shared("jupyter");
    PythonServer server =
        new PythonServer(
            environment,
            "jupyterlab",
            settings.resolve("lab_config.py"),
            Map.of(
                "host",
                listening.host(),
                "port",
                port,
                "token",
                token,
                "browser",
                browser,
                "standby",
                !Home.setting("KILN_STANDBY").equals(Optional.of("0"))));
    server.environment().keySet().removeAll(List.of("KILN_TOKEN", "JUPYTER_TOKEN"));
    server
        .environment()
        .putAll(
            Map.of(
                "JUPYTER_CONFIG_DIR", jupyter.resolve("config").toString(),
                "JUPYTER_CONFIG_PATH", settings.toString(),
                "JUPYTER_DATA_DIR", jupyter.resolve("data").toString(),
                "JUPYTER_RUNTIME_DIR", home.run().resolve("jupyter").toString(),
                "KILN_HOME", home.root().toString()));
    return server.run(
        folder,
        () -> listening.answersOn(port),
        () -> System.out.println("Kiln is running at " + address),
        () -> {});
  }
}
