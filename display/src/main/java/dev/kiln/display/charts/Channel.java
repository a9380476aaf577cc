package dev.kiln.display.charts;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.kiln.display.charts.VegaLite.Kind;
import dev.kiln.display.json.JsonForms;
import dev.kiln.display.rows.Heading;
import java.math.BigDecimal;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One column of a chart's marks, as Vega-Lite encodes it. The field is named after the channel,
 * since Vega-Lite reads dots and brackets in a name.
 */
record Channel(Kind kind, String name, Heading heading, List<@Nullable String> texts) {
  private static final Set<Kind> BANDED =
      EnumSet.of(Kind.BAR, Kind.STACKED_BAR, Kind.BOX, Kind.HEAT_MAP);

  /** So many fit side by side under a chart. */
  private static final int LEVEL_LABEL_CHARS = 90;

  String type() {
    if (isMeasure() && heading.kind() != Heading.Kind.NUMBER) {
      throw new IllegalArgumentException(
          "This chart needs numbers, and " + heading.name() + " is " + heading.type() + ".");
    }
    if (name.equals("color") || (BANDED.contains(kind) && !isMeasure())) {
      return "nominal";
    }
    return switch (heading.kind()) {
      case NUMBER -> "quantitative";
      case TIME -> "temporal";
      case TEXT, NESTED -> "nominal";
    };
  }

  ObjectNode definition() {
    ObjectNode field = JsonForms.MAPPER.createObjectNode().put("field", name);
    if (name.endsWith("2")) {
      return field;
    }
    field.put("type", type()).put("title", heading.name());
    if (type().equals("nominal")) {
      field.set("sort", name.equals("y") ? JsonForms.MAPPER.valueToTree(inOrder()) : null);
      if (!name.equals("color")) {
        ObjectNode axis = field.putObject("axis").put("labelOverlap", "greedy");
        if (inOrder().size()
                * inOrder().stream().mapToInt(label -> label.length() + 2).max().orElse(0)
            <= LEVEL_LABEL_CHARS) {
          axis.put("labelAngle", 0);
        }
      }
    } else if (type().equals("temporal")) {
      field.putObject("scale").put("type", "utc");
    } else if (!isMeasure()) {
      field.putObject("scale").put("zero", false);
      if (kind == Kind.HISTOGRAM) {
        field.put("bin", "binned");
      }
      if (isWholeKey()) {
        field.putObject("axis").put("format", "d").put("tickMinStep", 1);
      }
    } else if (kind == Kind.STACKED_BAR) {
      field.put("stack", "zero");
    }
    return field;
  }

  ObjectNode tooltip() {
    ObjectNode line = JsonForms.MAPPER.createObjectNode().put("title", heading.name());
    return type().equals("quantitative")
        ? line.put("field", name).put("type", type()).put("format", isWholeKey() ? "d" : ",.15~g")
        : line.put("field", type().equals("temporal") ? name + "Text" : name)
            .put("type", "nominal");
  }

  /** A time is read as UTC and shown as UTC, so that it looks as it does in a table. */
  void addValuesTo(ArrayNode marks) {
    String type = type();
    for (int i = 0; i < texts.size(); i++) {
      ObjectNode mark = (ObjectNode) marks.get(i);
      String text = texts.get(i);
      if (type.equals("nominal")) {
        mark.put(name, requireNonNullElse(text, "NULL"));
      } else if (text != null && type.equals("temporal")) {
        mark.put(name, text.contains(" ") ? text.replace(' ', 'T') + "Z" : text)
            .put(name + "Text", text);
      } else {
        mark.set(name, numberOf(text).<JsonNode>map(DecimalNode::valueOf).orElse(null));
      }
    }
  }

  private boolean isMeasure() {
    return switch (name) {
      case "x", "x2", "color" -> false;
      case "y" -> kind != Kind.SCATTER && kind != Kind.DENSITY && kind != Kind.HEAT_MAP;
      default -> true;
    };
  }

  /** Such as a year, which takes neither a fraction nor a comma. */
  private boolean isWholeKey() {
    return !isMeasure()
        && texts.stream()
            .flatMap(text -> numberOf(text).stream())
            .allMatch(number -> number.stripTrailingZeros().scale() <= 0);
  }

  /** The marks come in the order of x, which is not that of this column. */
  private List<String> inOrder() {
    Comparator<String> order =
        heading.kind() == Heading.Kind.NUMBER
            ? Comparator.comparing(
                text -> numberOf(text).orElse(null),
                Comparator.nullsLast(Comparator.naturalOrder()))
            : Comparator.naturalOrder();
    return texts.stream()
        .map(text -> requireNonNullElse(text, "NULL"))
        .distinct()
        .sorted(order)
        .toList();
  }

  private static Optional<BigDecimal> numberOf(@Nullable String text) {
    return Optional.ofNullable(text).filter(any -> any.matches("-?\\d.*")).map(BigDecimal::new);
  }
}
