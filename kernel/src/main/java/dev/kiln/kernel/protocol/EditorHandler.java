package dev.kiln.kernel.protocol;

import com.fasterxml.jackson.databind.JsonNode;
import dev.kiln.kernel.Kernel;
import dev.kiln.kernel.cell.Cell;
import dev.kiln.kernel.cell.Code;
import dev.kiln.kernel.cell.Completions;
import dev.kiln.kernel.output.MimeBundle;
import java.util.Map;
import java.util.Optional;

/** Serves the requests that help with typing. The protocol counts code points; Java doesn't. */
final class EditorHandler {
  private final Kernel kernel;

  EditorHandler(Kernel kernel) {
    this.kernel = kernel;
  }

  Map<String, Object> complete(JsonNode request) {
    Code typed = beforeCursor(request);
    Completions completions = kernel.complete(typed);
    String text = typed.cell().text();
    return Map.of(
        "status", "ok",
        "matches", completions.matches(),
        "cursor_start", text.codePointCount(0, completions.start()),
        "cursor_end", text.codePointCount(0, typed.end()),
        "metadata", Map.of());
  }

  Map<String, Object> inspect(JsonNode request) {
    Optional<String> help = kernel.inspect(beforeCursor(request));
    return Map.of(
        "status", "ok",
        "found", help.isPresent(),
        "data", help.map(text -> MimeBundle.text(text).forms()).orElse(Map.of()),
        "metadata", Map.of());
  }

  Map<String, Object> isComplete(JsonNode request) {
    return switch (kernel.readiness(cell(request).code())) {
      case COMPLETE -> Map.of("status", "complete");
      case INCOMPLETE -> Map.of("status", "incomplete", "indent", "  ");
      case INVALID -> Map.of("status", "invalid");
    };
  }

  private static Cell cell(JsonNode request) {
    return new Cell("", request.path("code").asText());
  }

  private static Code beforeCursor(JsonNode request) {
    Cell cell = cell(request);
    int length = cell.text().codePointCount(0, cell.text().length());
    int cursor = Math.max(0, Math.min(length, request.path("cursor_pos").asInt(length)));
    return cell.code().slice(0, cell.text().offsetByCodePoints(0, cursor));
  }
}
