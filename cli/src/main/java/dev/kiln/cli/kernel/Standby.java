package dev.kiln.cli.kernel;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.file.Path;
import java.util.Map;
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
      setVariable("JPY_SESSION_NAME", call.path("notebook").asText());
    }
    return Optional.ofNullable(call.path("connection").textValue()).map(Path::of);
  }

  /** Java has no way to change its environment, but for the map behind the one that it shows. */
  @SuppressWarnings("unchecked")
  private static void setVariable(String name, String value) {
    try {
      Field behind = System.getenv().getClass().getDeclaredField("m");
      behind.setAccessible(true);
      ((Map<String, String>) behind.get(System.getenv())).put(name, value);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("This JDK keeps its environment another way", e);
    }
  }
}
