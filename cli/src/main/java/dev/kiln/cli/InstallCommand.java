package dev.kiln.cli;

import dev.kiln.home.Home;
import dev.kiln.jupyter.KernelSpec;
import dev.kiln.jupyter.LabExtension;
import dev.kiln.jupyter.PanelService;
import dev.kiln.runner.FastStart;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code kiln install}. */
@Command(
    name = "install",
    description =
        "Registers the kernel `kiln` and its JupyterLab extension with a Jupyter of your own, or with VS Code.",
    footer = "%nExample: kiln install --prefix \"$CONDA_PREFIX\"")
final class InstallCommand implements Callable<Integer> {
  @Option(
      names = "--prefix",
      paramLabel = "DIR",
      description = "Install under DIR/share/jupyter and DIR/etc/jupyter, not for the user.")
  private @Nullable Path prefix;

  @Override
  public Integer call() throws IOException {
    Path data = prefix != null ? prefix.resolve("share/jupyter") : userData();
    System.out.println(
        "Installed the kernel `kiln` in " + KernelSpec.install(data.toAbsolutePath()));
    LabExtension.install(data);
    Path config =
        prefix != null
            ? prefix.resolve("etc/jupyter")
            : Home.variable("JUPYTER_CONFIG_DIR").orElse(Home.userHome().resolve(".jupyter"));
    System.out.println("Added the side panel's service to " + PanelService.install(config));
    FastStart.prepare();
    return 0;
  }

  /** As {@code jupyter_core.paths.jupyter_data_dir} finds it. */
  private static Path userData() {
    Path standard =
        System.getProperty("os.name").startsWith("Mac")
            ? Home.userHome().resolve("Library/Jupyter")
            : Home.variable("XDG_DATA_HOME")
                .orElse(Home.userHome().resolve(".local/share"))
                .resolve("jupyter");
    return Home.variable("JUPYTER_DATA_DIR").orElse(standard);
  }
}
