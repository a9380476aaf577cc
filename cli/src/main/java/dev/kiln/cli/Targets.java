package dev.kiln.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Collection;
import picocli.CommandLine.Option;

/** The files that a conversion is about to write. */
final class Targets {
  @Option(names = "--force", description = "Replace files that exist.")
  private boolean force;

  /** Fails if any name is taken, also by a link that leads nowhere. */
  void requireFree(Collection<Path> files) throws IOException {
    for (Path file : files) {
      if (!force && Files.exists(file, LinkOption.NOFOLLOW_LINKS)) {
        throw new IOException(file + " exists, so nothing was written. --force replaces it.");
      }
    }
  }
}
