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
 * @param name what the participant gave at log-in, or empty
 * @param helpSince when they asked for help, in milliseconds, or 0
 * @param checks those that were tried, the latest at the end
 * @param error the last cell's error, or empty if that cell succeeded
 * @param failures how many cells have failed in a row
 * @param since when the first of those failed, in milliseconds
 */
public record SeatProgress(
    String name,
    long helpSince,
    Map<String, Tries> checks,
    String notebook,
    String error,
    int failures,
    long since) {
  /**
   * The tries at one check, which count until it first passes.
   *
   * @param since when the first was made, in milliseconds
   */
  public record Tries(boolean passed, int failures, long since) {
    Tries and(Tries next) {
      return passed ? this : new Tries(next.passed, failures + next.failures, since);
    }
  }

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
    Map<String, Tries> checks = new LinkedHashMap<>();
    String name = "";
    long helpSince = 0;
    String notebook = "";
    String error = "";
    int failures = 0;
    long since = 0;
    for (JsonNode event : lines.lines().flatMap(SeatProgress::eventOf).toList()) {
      notebook = event.has("notebook") ? textOf(event, "notebook") : notebook;
      String check = textOf(event, "check");
      long time = event.path("time").asLong();
      if (event.has("name")) {
        name = textOf(event, "name");
      } else if (event.has("help")) {
        helpSince = event.path("help").asBoolean() ? time : 0;
      } else if (event.has("check")) {
        boolean passed = event.path("passed").asBoolean();
        Tries now = new Tries(passed, passed ? 0 : 1, time);
        Tries earlier = checks.remove(check);
        if (checks.size() < MAX_CHECKS) {
          checks.put(check, earlier == null ? now : earlier.and(now));
        }
      } else if (event.has("error") || !event.has("notice")) {
        error = textOf(event, "error");
        failures = error.isEmpty() ? 0 : failures + 1;
        since = failures == 1 ? time : since;
      }
    }
    return new SeatProgress(name, helpSince, checks, notebook, error, failures, since);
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
    return checks.containsKey(check) && checks.get(check).passed();
  }

  /** The line that gives another progress file this name. */
  public String nameAsEvent() {
    return JSON.createObjectNode().put("name", name) + "\n";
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
