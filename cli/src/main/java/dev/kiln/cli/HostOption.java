package dev.kiln.cli;

import dev.kiln.home.Listening;
import picocli.CommandLine.Option;

/** The option of every command that starts a server. */
final class HostOption {
  @Option(
      names = "--host",
      paramLabel = "ADDRESS",
      description =
          "The address to listen on. Default: 127.0.0.1, this machine alone. 0.0.0.0 is every network.")
  private String host = Listening.LOOPBACK;

  Listening listening() {
    return new Listening(host);
  }
}
