package dev.kiln.display.charts;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.kiln.display.json.JsonForms;
import dev.kiln.display.rows.Heading;
import dev.kiln.display.tables.Table;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes the Vega-Lite spec that draws a table whose rows are the chart's marks. */
final class VegaLite {
  /** A kind of chart, and the channels that its table's columns feed, the series aside. */
  enum Kind {
    BAR("bar", "x", "y"),
    LINE("line", "x", "y"),
    AREA("area", "x", "y"),
    PIE("arc", "color", "theta"),
    SCATTER("point", "x", "y"),
    DENSITY("circle", "x", "y", "size"),
    HISTOGRAM("bar", "x", "x2", "y");

    private final String mark;

    @SuppressWarnings("ImmutableEnumChecker")
    private final List<String> channels;

    Kind(String mark, String... channels) {
      this.mark = mark;
      this.channels = List.of(channels);
    }
  }

  private VegaLite() {}

  /** The series is the table's last column but the aggregate, or its last if it has none. */
  static ObjectNode spec(Kind kind, Table table, boolean hasSeries, String note) {
    List<String> channels = new ArrayList<>(kind.channels);
    if (hasSeries) {
      channels.add(kind == Kind.SCATTER ? channels.size() : channels.size() - 1, "color");
    }
    ObjectNode spec =
        JsonForms.MAPPER
            .createObjectNode()
            .put("$schema", "https://vega.github.io/schema/vega-lite/v5.json");
    spec.put("width", kind == Kind.PIE ? 260 : 560).put("height", 260);
    if (!note.isEmpty()) {
      spec.put("title", note);
    }
    spec.putObject("mark").put("type", kind.mark).put("tooltip", true);
    ObjectNode encoding = spec.putObject("encoding");
    ArrayNode values = spec.putObject("data").putArray("values");
    table.rows().forEach(row -> values.addObject());
    for (int i = 0; i < channels.size(); i++) {
      String channel = channels.get(i);
      Heading heading = table.headings().get(i);
      String type = typeOf(kind, channel, heading);
      // Fields are named after channels, since Vega-Lite reads dots and brackets in a name.
      encoding.set(channel, definition(kind, channel, type, heading.name()));
      for (int row = 0; row < values.size(); row++) {
        ((ObjectNode) values.get(row)).set(channel, valueOf(table.rows().get(row).get(i), type));
      }
    }
    if (kind == Kind.BAR && hasSeries) {
      encoding.putObject("xOffset").put("field", "color");
    }
    return spec;
  }

  private static String typeOf(Kind kind, String channel, Heading heading) {
    boolean isMeasure = channel.equals("theta") || (channel.equals("y") && kind != Kind.SCATTER);
    if (isMeasure && heading.kind() != Heading.Kind.NUMBER) {
      throw new IllegalArgumentException(
          "This chart needs numbers, and " + heading.name() + " is " + heading.type() + ".");
    }
    if (channel.equals("color") || (channel.equals("x") && kind == Kind.BAR)) {
      return "nominal";
    }
    return switch (heading.kind()) {
      case NUMBER -> "quantitative";
      case TIME -> "temporal";
      case TEXT, NESTED -> "nominal";
    };
  }

  private static ObjectNode definition(Kind kind, String channel, String type, String title) {
    ObjectNode field = JsonForms.MAPPER.createObjectNode().put("field", channel);
    if (channel.equals("x2")) {
      return field;
    }
    field.put("type", type).put("title", title);
    if (type.equals("nominal")) {
      field.putNull("sort");
    } else if (type.equals("temporal")) {
      field.putObject("scale").put("type", "utc");
    } else if (kind == Kind.HISTOGRAM && channel.equals("x")) {
      field.put("bin", "binned");
    }
    return field;
  }

  /** A time is read as UTC and shown as UTC, so that it looks as it does in a table. */
  private static JsonNode valueOf(@Nullable String text, String type) {
    JsonNodeFactory json = JsonNodeFactory.instance;
    if (type.equals("nominal") || text == null) {
      return type.equals("nominal")
          ? json.textNode(requireNonNullElse(text, "NULL"))
          : json.nullNode();
    }
    if (type.equals("temporal")) {
      return json.textNode(text.contains(" ") ? text.replace(' ', 'T') + "Z" : text);
    }
    return text.matches("-?\\d.*") ? DecimalNode.valueOf(new BigDecimal(text)) : json.nullNode();
  }
}
