package dev.kiln.workspace.process;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.kiln.workspace.process.internal.Environment;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;

/**
 * A kernel that `kiln lab` starts ahead. It hears on stdin which notebook it has become the kernel
 * of.
 */
final class Standby {
  static final String OPTION = "--standby";

  private Standby() {}

  /** The connection file, or empty if the standby is no longer wanted. */
  static Optional<Path> awaitCall() throws IOException {
    JsonNode call = new ObjectMapper().readTree(System.in);
    if (call.hasNonNull("notebook")) {
      Environment.set("JPY_SESSION_NAME", call.path("notebook").asText());
    }
    return Optional.ofNullable(call.path("connection").textValue()).map(Path::of);
  }
}
