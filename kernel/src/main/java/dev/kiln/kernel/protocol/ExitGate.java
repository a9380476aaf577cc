package dev.kiln.kernel.protocol;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;

/**
 * Keeps the cells after {@code dbutils.notebook.exit} from running. The protocol has no way to say
 * that a notebook has ended well, and many clients send a cell only when the one before it is done.
 *
 * <ul>
 *   <li>A client that allows no input is a program, such as nbclient. None of its cells runs again.
 *   <li>VS Code ends Run All only at a reply with the status {@code error}, so it is sent one.
 *   <li>With any other client, a cell that comes at once is taken to be part of Run All, and one
 *       that comes after a pause to be a person's.
 * </ul>
 */
final class ExitGate {
  private static final Duration PAUSE = Duration.ofSeconds(3);

  private final InstantSource clock;
  private Instant closedUntil = Instant.MIN;
  private boolean programHasEnded;

  ExitGate(InstantSource clock) {
    this.clock = clock;
  }

  /** Whether the reply to a cell that exits must be an error, for the client to stop. */
  static boolean stopsOnlyAtError(Received request) {
    JsonNode metadata = request.metadata();
    return metadata.path("cellId").asText().startsWith("vscode-notebook-cell:")
        && metadata
            .path("tags")
            .valueStream()
            .noneMatch(tag -> tag.asText().equals("raises-exception"));
  }

  static boolean hasUser(Received request) {
    return request.content().path("allow_stdin").asBoolean();
  }

  void notebookExited(Received request) {
    programHasEnded = !hasUser(request);
    closedUntil = stopsOnlyAtError(request) ? Instant.MIN : clock.instant().plus(PAUSE);
  }

  boolean admits(Received request) {
    if (request.content().path("silent").asBoolean()) {
      return true;
    }
    Instant now = clock.instant();
    if (now.isBefore(closedUntil) || (programHasEnded && !hasUser(request))) {
      closedUntil = now.plus(PAUSE);
      return false;
    }
    programHasEnded = false;
    return true;
  }
}
