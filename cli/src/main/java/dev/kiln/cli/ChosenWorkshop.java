package dev.kiln.cli;

import dev.kiln.home.Home;
import dev.kiln.workshop.seats.Workshop;
import java.io.IOException;
import java.nio.file.Files;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The workshop that a command is about. */
final class ChosenWorkshop {
  @Option(
      names = "--course",
      paramLabel = "NAME",
      description = "The course folder's name. Default: the one started last.")
  private @Nullable String name;

  Workshop find() throws IOException {
    Workshop workshop = Workshop.find(Home.fromEnvironment(), name);
    if (!Files.isDirectory(workshop.root())) {
      throw new IOException(
          "The seats of " + workshop.name() + " are no longer in " + workshop.root());
    }
    return workshop;
  }
}
