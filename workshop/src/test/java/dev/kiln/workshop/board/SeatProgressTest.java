package dev.kiln.workshop.board;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class SeatProgressTest {
  private static final String LINES =
      """
      {"check": "a", "passed": true, "notebook": "1.ipynb"}
      {"error": "old", "time": 1}
      {"time": 2}
      {"check": "a", "passed": false}
      {"error": "first", "time": 3}
      {"check": "b", "passed": false}
      {"error": "second", "time": 4}
      """;

  @Test
  void aPassStaysAndErrorsCountFromTheLastSuccess() {
    assertThat(SeatProgress.parse(LINES))
        .isEqualTo(
            new SeatProgress(
                "",
                0,
                Map.of(
                    "a",
                    new SeatProgress.Tries(true, 0, 0),
                    "b",
                    new SeatProgress.Tries(false, 1, 0)),
                "1.ipynb",
                "second",
                2,
                3));
  }

  @Test
  void triesCountUntilTheCheckPassesWhateverRunsBetween() {
    String lines =
        """
      {"name": "Made Up", "time": 1}
      {"check": "a", "passed": false, "time": 2}
      {"time": 3}
      {"check": "a", "passed": false, "time": 4}
      {"error": "NotYet", "time": 4}
      {"help": true, "time": 5}
      {"notice": "Revised", "time": 6}
      """;
    assertThat(SeatProgress.parse(lines))
        .isEqualTo(
            new SeatProgress(
                "Made Up",
                5,
                Map.of("a", new SeatProgress.Tries(false, 2, 2)),
                "",
                "NotYet",
                1,
                4));
  }

  @Property(seed = "7", tries = 300)
  void aBrokenLineChangesNothing(
      @ForAll String junk, @ForAll @net.jqwik.api.constraints.IntRange(max = 30) int cut) {
    String broken = junk + "\n" + LINES.substring(0, cut) + "\n";
    assertThat(SeatProgress.parse(broken + LINES + broken)).isEqualTo(SeatProgress.parse(LINES));
  }
}
