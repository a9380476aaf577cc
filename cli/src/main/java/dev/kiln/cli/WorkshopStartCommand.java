package dev.kiln.cli;

import dev.kiln.workshop.WorkshopStart;
import dev.kiln.workshop.hub.HubOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code kiln workshop start}. */
@Command(
    name = "start",
    description =
        "Starts a class on a folder of notebooks, or goes on with it, and writes a sheet of links and codes. Needs root.",
    footer =
        "%nExample: sudo kiln workshop start course/ --seats 20 --host 0.0.0.0 --tls-cert cert.pem --tls-key key.pem")
final class WorkshopStartCommand implements Callable<Integer> {
  @Parameters(paramLabel = "COURSE_DIR", description = "Notebooks, with any data in data/.")
  private Path folder = Path.of("");

  @Option(
      names = "--seats",
      paramLabel = "N",
      description = "How many seats. Default: 10, or as many as before.")
  private @Nullable Integer seats;

  @Option(
      names = "--preview",
      description = "Open the hand-outs in JupyterLab for yourself alone. Needs no root.")
  private boolean preview;

  @Option(names = "--no-browser", description = "With --preview, only print the address.")
  private boolean noBrowser;

  @Option(
      names = "--memory",
      paramLabel = "MB",
      description = "Each seat's memory limit. Default: 3072, which holds two kernels.")
  private int megabytes = 3072;

  @Option(
      names = "--idle",
      paramLabel = "MINUTES",
      description = "End a kernel that is idle this long. Default: 20.")
  private double idleMinutes = 20;

  @Mixin private HostOption host = new HostOption();

  @Option(
      names = "--port",
      paramLabel = "N",
      description = "The port. Default: the first free one from 8000.")
  private @Nullable Integer wantedPort;

  @Option(
      names = "--url",
      description =
          "The address to print on the sheet, if participants use another than the host's.")
  private @Nullable String url;

  @Option(
      names = "--tls-cert",
      paramLabel = "F",
      description = "A PEM certificate chain, for https.")
  private @Nullable Path certificate;

  @Option(names = "--tls-key", paramLabel = "F", description = "Its private key.")
  private @Nullable Path key;

  @Option(
      names = "--seats-dir",
      paramLabel = "DIR",
      description = "Where a new workshop keeps its seats. Default: /var/lib/kiln.")
  private Path allSeats = WorkshopStart.USUAL_SEATS_FOLDER;

  @Override
  public Integer call() throws IOException, InterruptedException {
    WorkshopStart start =
        new WorkshopStart(
            folder,
            new HubOptions(
                megabytes, idleMinutes, host.listening(), wantedPort, url, certificate, key));
    return preview ? start.preview(!noBrowser) : start.run(seats, allSeats);
  }
}
