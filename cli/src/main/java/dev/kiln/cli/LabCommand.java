package dev.kiln.cli;

import dev.kiln.home.Home;
import dev.kiln.jupyter.Lab;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code kiln lab}. */
@Command(
    name = "lab",
    description =
        "Opens JupyterLab with Kiln's kernel. The first run installs JupyterLab into your cache folder.",
    footer = "%nExample: kiln lab ~/notebooks --port 8890")
final class LabCommand implements Callable<Integer> {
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
      description = "The port. Default: the first free one from 8888.")
  private @Nullable Integer port;

  @Mixin private HostOption host = new HostOption();

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (!Files.isDirectory(folder.toAbsolutePath())) {
      throw new FileNotFoundException(folder + " is not a folder.");
    }
    return Lab.run(folder, Home.fromEnvironment().open(), host.listening(), port, !noBrowser);
  }
}
