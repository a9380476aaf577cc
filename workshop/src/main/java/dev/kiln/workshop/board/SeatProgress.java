package dev.kiln.workshop.board;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * How a seat is doing, from the lines that its kernels append to a file. The participant can write
 * anything there, so nothing in it is trusted.
 *
 * @param checks for each check that was tried, whether it has ever passed
 * @param error the last cell's error, or empty if that cell succeeded
 * @param failures how many cells have failed in a row
 * @param since when the first of those failed, in milliseconds
 */
public record SeatProgress(
    Map<String, Boolean> checks, String notebook, String error, int failures, long since) {
  private static final int MAX_BYTES = 4 << 20;
  private static final int MAX_CHECKS = 200;
  private static final int MAX_CHARS = 500;
  private static final ObjectMapper JSON = new ObjectMapper();

  public static SeatProgress read(Path file) throws IOException {
    try (InputStream in = Files.newInputStream(file)) {
      return parse(new String(in.readNBytes(MAX_BYTES), UTF_8));
    } catch (NoSuchFileException e) {
      // The seat is being reset.
      return parse("");
    }
  }

  static SeatProgress parse(String lines) {
    Map<String, Boolean> checks = new LinkedHashMap<>();
    String notebook = "";
    String error = "";
    int failures = 0;
    long since = 0;
    for (JsonNode event : lines.lines().flatMap(SeatProgress::eventOf).toList()) {
      notebook = event.has("notebook") ? textOf(event, "notebook") : notebook;
      String check = textOf(event, "check");
      if (!event.has("check")) {
        error = textOf(event, "error");
        failures = error.isEmpty() ? 0 : failures + 1;
        since = failures == 1 ? event.path("time").asLong() : since;
      } else if (checks.size() < MAX_CHECKS || checks.containsKey(check)) {
        checks.merge(check, event.path("passed").asBoolean(), Boolean::logicalOr);
      }
    }
    return new SeatProgress(checks, notebook, error, failures, since);
  }

  /** The course's own checks, and then any others that seats have tried. */
  public static List<String> allChecks(List<String> declared, Collection<SeatProgress> seats) {
    Stream<String> tried = seats.stream().flatMap(seat -> seat.checks.keySet().stream());
    return Stream.concat(declared.stream(), tried)
        .distinct()
        .limit((long) declared.size() + MAX_CHECKS)
        .toList();
  }

  public boolean hasPassed(String check) {
    return checks.getOrDefault(check, false);
  }

  public String outcomeOf(String check) {
    return hasPassed(check) ? "passed" : checks.containsKey(check) ? "failed" : "";
  }

  private static Stream<JsonNode> eventOf(String line) {
    try {
      return line.startsWith("{") ? Stream.of(JSON.readTree(line)) : Stream.empty();
    } catch (IOException e) {
      // A line that is half written, or not Kiln's.
      return Stream.empty();
    }
  }

  private static String textOf(JsonNode event, String field) {
    return event
        .path(field)
        .asText()
        .codePoints()
        .limit(MAX_CHARS)
        .map(each -> Character.getType(each) == Character.SURROGATE ? '?' : each)
        .collect(StringBuilder::new, StringBuilder::appendCodePoint, StringBuilder::append)
        .toString();
  }
}
