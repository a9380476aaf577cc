package dev.kiln.workshop.board;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.kiln.home.Tokens;
import dev.kiln.server.web.Http;
import io.javalin.Javalin;
import io.javalin.http.Context;
import io.javalin.http.ForbiddenResponse;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The teacher's page: who is there, who has passed what, and who is stuck. JupyterHub logs the
 * teacher in.
 */
public final class Board {
  private static final String PREFIX = "/services/board/";
  private static final String CALLBACK = PREFIX + "oauth_callback";
  private static final String SESSION = "kiln-board";
  private static final String STATE = "kiln-board-state";

  /** An open JupyterLab asks its server for news more often than this. */
  private static final Duration STILL_THERE = Duration.ofSeconds(90);

  /** A browser keeps no order among an object's keys, so the latest check is named apart. */
  private record Row(String seat, String presence, SeatProgress progress, String latestCheck) {}

  private final HubApi hub;

  /** The hub's token for each session's cookie. */
  private final Map<String, String> sessions = new ConcurrentHashMap<>();

  private volatile boolean isOpen = true;
  private final Javalin server;

  /** Starts on a free loopback port, given each seat's progress file. */
  public Board(HubApi hub, String title, List<String> checks, Map<String, Path> seats)
      throws IOException {
    this.hub = hub;
    server =
        Http.start(
            "127.0.0.1",
            0,
            config -> {
              config.routes.before(
                  request ->
                      request
                          .header(
                              "Content-Security-Policy",
                              "default-src 'self'; frame-ancestors 'none'")
                          .header("Cache-Control", "no-store"));
              config.routes.get(PREFIX, this::openPage);
              config.routes.get(CALLBACK, this::finishLogIn);
              // For the seats' tabs, which must not load a page from a hub that is about to stop.
              config.routes.get(PREFIX + "open", request -> request.status(isOpen ? 204 : 503));
              config.routes.get(
                  PREFIX + "board.js", request -> send(request, "board.js", "text/javascript"));
              config.routes.get(
                  PREFIX + "board.css", request -> send(request, "board.css", "text/css"));
              config.routes.get(
                  PREFIX + "state", request -> sendState(request, title, checks, seats));
              config.routes.exception(
                  IOException.class,
                  (failure, request) ->
                      request.status(502).result(String.valueOf(failure.getMessage())));
            });
  }

  public void closeClass() {
    isOpen = false;
  }

  public int port() {
    return server.port();
  }

  private void openPage(Context request) throws IOException {
    if (isTeacher(request)) {
      send(request, "board.html", "text/html");
    } else {
      request.redirect(
          "/hub/api/oauth2/authorize?response_type=code&client_id="
              + HubApi.CLIENT
              + "&redirect_uri="
              + CALLBACK
              + "&state="
              + setCookie(request, STATE));
    }
  }

  private void finishLogIn(Context request) throws IOException {
    String state = request.cookie(STATE);
    String token =
        state != null && Tokens.matches(request.queryParam("state"), state)
            ? hub.tokenFor(requireNonNullElse(request.queryParam("code"), ""), CALLBACK)
            : "";
    if (!hub.admits(token)) {
      throw new ForbiddenResponse("The board is for the teacher.");
    }
    sessions.put(setCookie(request, SESSION), token);
    request.redirect(PREFIX);
  }

  private void sendState(
      Context request, String title, List<String> checks, Map<String, Path> seats)
      throws IOException {
    if (!isTeacher(request)) {
      throw new ForbiddenResponse("The board is for the teacher.");
    }
    Map<String, String> presence = new HashMap<>();
    hub.users().forEach(user -> presence.put(user.path("name").asText(), presenceOf(user)));
    List<Row> rows = new ArrayList<>();
    for (Map.Entry<String, Path> seat : seats.entrySet()) {
      SeatProgress progress = SeatProgress.read(seat.getValue());
      rows.add(
          new Row(
              seat.getKey(),
              presence.getOrDefault(seat.getKey(), "not joined"),
              progress,
              progress.checks().keySet().stream().reduce("", (earlier, later) -> later)));
    }
    List<String> all = SeatProgress.allChecks(checks, rows.stream().map(Row::progress).toList());
    Map<String, Object> state =
        Map.of("title", title, "checks", all, "seats", rows, "now", System.currentTimeMillis());
    request.contentType("application/json").result(new ObjectMapper().writeValueAsBytes(state));
  }

  private static String presenceOf(JsonNode user) {
    if (!user.hasNonNull("last_activity")) {
      return "not joined";
    }
    boolean lately =
        Instant.parse(user.path("last_activity").asText()).plus(STILL_THERE).isAfter(Instant.now());
    return lately && !user.path("servers").isEmpty() ? "connected" : "away";
  }

  private boolean isTeacher(Context request) throws IOException {
    return hub.admits(sessions.getOrDefault(requireNonNullElse(request.cookie(SESSION), ""), ""));
  }

  private static String setCookie(Context request, String name) {
    String value = Tokens.create();
    String secure = "https".equals(request.header("X-Forwarded-Proto")) ? "; Secure" : "";
    request.header(
        "Set-Cookie",
        name + "=" + value + "; Path=" + PREFIX + "; HttpOnly; SameSite=Lax" + secure);
    return value;
  }

  private static void send(Context request, String resource, String type) {
    request
        .contentType(type + ";charset=utf-8")
        .result(requireNonNull(Board.class.getResourceAsStream(resource)));
  }
}
