package dev.kiln.display.json;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.fasterxml.jackson.databind.util.RawValue;
import dev.kiln.home.Redactor;
import java.util.regex.Pattern;

/** The JSON forms of outputs, which Kiln's JupyterLab extension renders. */
public final class JsonForms {
  public static final ObjectMapper MAPPER = new ObjectMapper();

  private static final Pattern LITERAL =
      Pattern.compile("true|false|-?(0|[1-9]\\d*)(\\.\\d+)?(E[+-]?\\d+)?");

  private JsonForms() {}

  /** The MIME type of one of Kiln's own kinds of output. */
  public static String type(String kind) {
    return "application/vnd.kiln." + kind + "+json";
  }

  /** Writes maps, lists and records, with secrets hidden in every text. */
  public static String of(Object value) {
    return redacted(MAPPER.valueToTree(value)).toString();
  }

  /** A value with every digit that its text has. NaN and the infinities stay text. */
  public static JsonNode leaf(String text, boolean isNumberOrBoolean) {
    return isNumberOrBoolean && LITERAL.matcher(text).matches()
        ? MAPPER.getNodeFactory().rawValueNode(new RawValue(text))
        : TextNode.valueOf(text);
  }

  private static JsonNode redacted(JsonNode node) {
    if (node instanceof ObjectNode object) {
      object.properties().forEach(member -> member.setValue(redacted(member.getValue())));
    } else if (node instanceof ArrayNode array) {
      for (int i = 0; i < array.size(); i++) {
        array.set(i, redacted(array.get(i)));
      }
    }
    return node.isTextual() ? TextNode.valueOf(Redactor.PROCESS.redact(node.asText())) : node;
  }
}
