package dev.kiln.workshop.seats;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kiln.home.Home;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@EnabledOnOs(OS.LINUX)
class SeatUsersTest {
  @Test
  void aStoppedWorkshopKeepsItsUserNumbersWhereverItsSeatsLie(@TempDir Path folder)
      throws IOException {
    Home home = new Home(folder.resolve("home")).open();
    int first = SeatUsers.freeUids(folder, Set.of());
    new Workshop("a", folder, folder.resolve("elsewhere"), first, new TreeMap<>(), List.of())
        .save(home);

    assertThat(SeatUsers.freeUids(folder, Workshop.uidsInUse(home)))
        .isGreaterThan(first + Workshop.MAX_SEATS);
  }
}
