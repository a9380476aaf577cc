package dev.kiln.workshop;

import dev.kiln.home.FileNames;
import dev.kiln.workshop.board.SeatProgress;
import dev.kiln.workshop.seats.Programs;
import dev.kiln.workshop.seats.SeatUsers;
import dev.kiln.workshop.seats.Workshop;
import dev.kiln.workshop.seats.Workshop.Seat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** Gives a seat the hand-outs again, an empty home and no passed checks. */
public final class SeatReset {
  private SeatReset() {}

  /** Returns the folder that keeps what the seat had. */
  public static Path reset(Workshop workshop, Seat seat) throws IOException {
    SeatUsers.endProcesses(seat);
    Path backups = workshop.backups();
    Programs.run("install", "-d", "-m", "700", backups);
    Path backup = Files.createTempDirectory(backups, seat.name() + "-" + FileNames.now() + "-");
    SeatWork kept = SeatWork.backedUpIn(backup);
    Files.move(seat.folder(), kept.files());
    Files.move(seat.progress(), kept.progress());
    SeatUsers.makeFolder(seat);
    Files.writeString(
        seat.progress(),
        SeatProgress.read(kept.progress()).nameAsEvent(),
        StandardOpenOption.APPEND);
    return backup;
  }
}
