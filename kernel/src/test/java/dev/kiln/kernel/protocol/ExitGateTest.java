package dev.kiln.kernel.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class ExitGateTest {
  private Instant now = Instant.EPOCH;
  private final ExitGate gate = new ExitGate(() -> now);

  @Test
  void aProgramsCellsNeverRunAgain() {
    gate.notebookExited(request(false, ""));
    now = now.plusSeconds(3600);
    assertThat(gate.admits(request(false, ""))).isFalse();
  }

  @Test
  void aFrontEndsCellsRunAgainAfterAPause() {
    gate.notebookExited(request(true, ""));
    for (int cell = 0; cell < 5; cell++) {
      now = now.plusSeconds(2);
      assertThat(gate.admits(request(true, ""))).isFalse();
    }
    now = now.plusSeconds(3);
    assertThat(gate.admits(request(true, ""))).isTrue();
    assertThat(gate.admits(request(false, ""))).isTrue();
  }

  @Test
  void vsCodeStopsByItselfUnlessTheCellMayFail() {
    Received exit = request(true, "vscode-notebook-cell:/a.ipynb#W0");
    gate.notebookExited(exit);
    assertThat(ExitGate.stopsOnlyAtError(exit)).isTrue();
    assertThat(gate.admits(exit)).isTrue();

    ((ObjectNode) exit.metadata()).putArray("tags").add("raises-exception");
    gate.notebookExited(exit);
    assertThat(gate.admits(exit)).isFalse();
  }

  private static Received request(boolean allowsInput, String cellId) {
    ObjectNode none = Channel.JSON.createObjectNode();
    return new Received(
        List.of(),
        none,
        none,
        none.deepCopy().put("cellId", cellId),
        none.deepCopy().put("allow_stdin", allowsInput));
  }
}
