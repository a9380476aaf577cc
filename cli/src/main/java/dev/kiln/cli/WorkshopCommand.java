package dev.kiln.cli;

import picocli.CommandLine.Command;

/** {@code kiln workshop}. */
@Command(
    name = "workshop",
    description =
        "Runs a class: a seat for each participant, and a board for the teacher. Ctrl-C stops it.",
    footer = "%nExample: sudo kiln workshop start notebooks/workshop --seats 20",
    subcommands = {
      WorkshopStartCommand.class,
      WorkshopCollectCommand.class,
      WorkshopResetCommand.class
    })
final class WorkshopCommand {}
