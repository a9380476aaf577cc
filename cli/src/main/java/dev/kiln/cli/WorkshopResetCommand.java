package dev.kiln.cli;

import dev.kiln.workshop.SeatReset;
import dev.kiln.workshop.seats.Workshop;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code kiln workshop reset}. */
@Command(
    name = "reset",
    description =
        "Gives a seat the hand-outs again, an empty home and no passed checks. What it had is kept as a backup.",
    footer = "%nExample: sudo kiln workshop reset seat07")
final class WorkshopResetCommand implements Callable<Integer> {
  @Parameters(paramLabel = "SEAT", description = "Its name or number.")
  private String name = "";

  @Mixin private ChosenWorkshop chosen = new ChosenWorkshop();

  @Override
  public Integer call() throws IOException {
    Workshop workshop = chosen.find();
    Workshop.Seat seat = workshop.seatNamed(name);
    Path backup = SeatReset.reset(workshop, seat);
    System.out.println(
        seat.name() + " starts afresh when its page is reloaded. Its work is in " + backup);
    return 0;
  }
}
