package dev.kiln.kernel.protocol;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;

/**
 * A message whose signature was right.
 *
 * @param route the frames that lead a reply back to the sender
 */
public record Received(
    List<byte[]> route, JsonNode header, JsonNode parent, JsonNode metadata, JsonNode content) {
  public String type() {
    return header.path("msg_type").asText();
  }

  public boolean answers(String messageId) {
    return parent.path("msg_id").asText().equals(messageId);
  }
}
