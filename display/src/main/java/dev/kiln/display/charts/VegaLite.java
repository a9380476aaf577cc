package dev.kiln.display.charts;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.kiln.display.json.JsonForms;
import dev.kiln.display.tables.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Writes the Vega-Lite spec that draws a table whose rows are the chart's marks. */
final class VegaLite {
  /** A kind of chart, and the channels that its table's columns feed, the series aside. */
  enum Kind {
    BAR("bar", "x", "y"),
    STACKED_BAR("bar", "x", "y"),
    LINE("line", "x", "y"),
    AREA("area", "x", "y"),
    PIE("arc", "color", "theta"),
    SCATTER("point", "x", "y"),
    DENSITY("circle", "x", "y", "size"),
    HISTOGRAM("bar", "x", "x2", "y"),
    HEAT_MAP("rect", "x", "y", "fill"),
    BOX("bar", "x", "low", "y", "median", "y2", "high");

    private final String mark;

    @SuppressWarnings("ImmutableEnumChecker")
    private final List<String> channels;

    Kind(String mark, String... channels) {
      this.mark = mark;
      this.channels = List.of(channels);
    }
  }

  private static final int WIDTH = 560;
  private static final int MAX_WIDTH = 700;
  private static final int LABEL_WIDTH = 13;
  private static final int MAX_VISIBLE_POINTS = 60;

  /** A box's values that its own bar doesn't draw. */
  private static final Set<String> WHISKERS = Set.of("low", "median", "high");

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
    spec.put("width", kind == Kind.PIE ? 260 : WIDTH).put("height", 260);
    if (!note.isEmpty()) {
      spec.put("title", note);
    }
    ObjectNode mark = spec.putObject("mark").put("type", kind.mark);
    if (kind == Kind.LINE || kind == Kind.AREA) {
      // Only a point has a tooltip of its own.
      mark.putObject("point").put("opacity", table.rows().size() <= MAX_VISIBLE_POINTS ? 1 : 0);
    }
    ObjectNode encoding = spec.putObject("encoding");
    ArrayNode values = spec.putObject("data").putArray("values");
    ArrayNode tooltip = JsonForms.MAPPER.createArrayNode();
    table.rows().forEach(row -> values.addObject());
    for (int i = 0; i < channels.size(); i++) {
      int position = i;
      Channel channel =
          new Channel(
              kind,
              channels.get(i),
              table.headings().get(i),
              table.rows().stream().<@Nullable String>map(row -> row.get(position)).toList());
      if (!WHISKERS.contains(channel.name())) {
        encoding.set(channel.name(), channel.definition());
      }
      tooltip.add(channel.tooltip());
      channel.addValuesTo(values);
      if (channel.name().equals("x") && channel.type().equals("nominal")) {
        spec.put(
            "width",
            Math.max(
                WIDTH,
                Math.min(MAX_WIDTH, LABEL_WIDTH * channel.texts().stream().distinct().count())));
      }
    }
    encoding.set("tooltip", tooltip);
    if (kind == Kind.BAR && hasSeries) {
      encoding.putObject("xOffset").put("field", "color");
    } else if (kind == Kind.PIE) {
      refuseNegativeSlices(values);
    } else if (kind == Kind.BOX) {
      addWhiskers(spec, table.headings().get(1).name().substring("min of ".length()));
    }
    return spec;
  }

  private static void refuseNegativeSlices(ArrayNode values) {
    for (JsonNode slice : values) {
      if (slice.path("theta").asDouble() < 0) {
        throw new IllegalArgumentException(
            "A pie can't show a negative share, and %s has %s. Choose bars."
                .formatted(slice.path("color").asText(), slice.path("theta")));
      }
    }
  }

  /** Puts the bars between the quartiles in a layer, over the whiskers and under the medians. */
  private static void addWhiskers(ObjectNode spec, String title) {
    ObjectNode encoding = spec.withObjectProperty("encoding");
    encoding.withObjectProperty("y").put("title", title).putObject("scale").put("zero", false);
    ArrayNode layers = spec.putArray("layer");
    ObjectNode whiskers = layers.addObject().put("mark", "rule").putObject("encoding");
    whiskers.putObject("y").put("field", "low");
    whiskers.putObject("y2").put("field", "high");
    double size =
        Math.min(
            60, 0.7 * spec.path("width").asDouble() / Math.max(1, spec.at("/data/values").size()));
    layers
        .addObject()
        .<ObjectNode>set("mark", ((ObjectNode) spec.remove("mark")).put("size", size))
        .putObject("encoding")
        .set("y2", encoding.remove("y2"));
    ObjectNode medians = layers.addObject();
    medians
        .putObject("mark")
        .put("type", "tick")
        .put("size", size)
        .put("color", "#f58518")
        .put("thickness", 2)
        .put("opacity", 1);
    medians.putObject("encoding").putObject("y").put("field", "median");
  }
}
