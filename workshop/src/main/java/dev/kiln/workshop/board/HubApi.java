package dev.kiln.workshop.board;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Map;

/**
 * JupyterHub's REST API, as its service {@code board} uses it.
 *
 * @param port the hub's own, on loopback
 * @param token the service's, which is also its OAuth secret
 */
public record HubApi(int port, String token) {
  static final String CLIENT = "service-board";
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final HttpClient HTTP =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .proxy(HttpClient.Builder.NO_PROXY)
          .build();

  /** Whether the proxy leads to the hub and the board yet. */
  public boolean isReady() {
    try {
      JsonNode routes = get("proxy");
      return routes.has("/") && routes.has("/services/board/");
    } catch (IOException e) {
      return false;
    }
  }

  /** Every user, with its servers and its last activity. */
  JsonNode users() throws IOException {
    return get("users");
  }

  private JsonNode get(String path) throws IOException {
    return send(request(path).header("Authorization", "Bearer " + token));
  }

  /** The token for an OAuth code. */
  String tokenFor(String code, String callback) throws IOException {
    String form =
        Map.of(
                "client_id",
                CLIENT,
                "client_secret",
                token,
                "grant_type",
                "authorization_code",
                "code",
                code,
                "redirect_uri",
                callback)
            .entrySet()
            .stream()
            .map(field -> field.getKey() + "=" + URLEncoder.encode(field.getValue(), UTF_8))
            .collect(joining("&"));
    JsonNode grant =
        send(
            request("oauth2/token")
                .header("Content-Type", "application/x-www-form-urlencoded")
                .POST(HttpRequest.BodyPublishers.ofString(form)));
    return grant.path("access_token").asText();
  }

  /** Whether a token is of someone who may see the board. The hub revokes it when they log out. */
  boolean admits(String userToken) throws IOException {
    try {
      return userToken.matches("\\w+")
          && send(request("user").header("Authorization", "Bearer " + userToken))
              .path("scopes")
              .valueStream()
              .anyMatch(scope -> scope.asText().equals("access:services!service=board"));
    } catch (Refused e) {
      return false;
    }
  }

  private static final class Refused extends IOException {
    private static final long serialVersionUID = 1;

    Refused() {
      super("JupyterHub refused the token.");
    }
  }

  private HttpRequest.Builder request(String path) {
    return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/hub/api/" + path))
        .timeout(Duration.ofSeconds(30));
  }

  private static JsonNode send(HttpRequest.Builder request) throws IOException {
    try {
      HttpResponse<String> response =
          HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString());
      if (response.statusCode() == 403) {
        throw new Refused();
      }
      if (response.statusCode() != 200) {
        throw new IOException("JupyterHub answered with status " + response.statusCode() + ".");
      }
      return JSON.readTree(response.body());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Interrupted while asking JupyterHub");
    }
  }

  @Override
  public String toString() {
    return "JupyterHub on port " + port;
  }
}
