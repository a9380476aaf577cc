package dev.kiln.display.charts;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Base64;
import java.util.Deque;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/** Draws a {@link VegaLite} spec of Kiln's as SVG, for pages that run no script. */
final class SvgChart {
  private static final List<String> COLOURS =
      List.of(
          "#4c78a8", "#f58518", "#e45756", "#72b7b2", "#54a24b", "#eeca3b", "#b279a2", "#ff9da6",
          "#9d755d", "#bab0ac");
  private static final int LEFT = 80;
  private static final int TOP = 24;
  private static final int WIDTH = 520;
  private static final int HEIGHT = 250;
  private static final int TICKS = 5;
  private static final int MAX_LEGEND = 15;

  private final JsonNode spec;
  private final String mark;
  private final List<JsonNode> marks;
  private final List<String> series;
  private final Map<String, List<String>> categories = new HashMap<>();
  private final StringBuilder svg = new StringBuilder();

  private SvgChart(JsonNode spec) {
    this.spec = spec;
    this.mark = spec.has("layer") ? "box" : spec.at("/mark/type").asText();
    this.marks =
        spec.at("/data/values")
            .valueStream()
            .filter(row -> row.valueStream().noneMatch(JsonNode::isNull))
            .toList();
    this.series = marks.stream().map(row -> row.path("color").asText()).distinct().toList();
  }

  static String imageOf(JsonNode spec) {
    return "<img alt=\"Chart\" src=\"data:image/svg+xml;base64,"
        + Base64.getEncoder().encodeToString(new SvgChart(spec).draw().getBytes(UTF_8))
        + "\">";
  }

  private String draw() {
    add(
        "<svg xmlns='http://www.w3.org/2000/svg' width='760' height='350' font-family='sans-serif' font-size='11'>");
    add("<rect width='760' height='350' fill='white'/>");
    text(LEFT, 14, "start", spec.path("title").asText());
    if (mark.equals("arc")) {
      drawPie();
    } else {
      drawOnAxes();
    }
    for (int i = 0;
        i < Math.min(series.size(), MAX_LEGEND) && spec.path("encoding").has("color");
        i++) {
      add("<circle cx='%d' cy='%d' r='5' fill='%s'/>", LEFT + WIDTH + 20, TOP + 16 * i, colour(i));
      text(LEFT + WIDTH + 30, TOP + 16 * i + 4, "start", series.get(i));
    }
    return svg + "</svg>";
  }

  /** Each slice is a dash of a circle's thick outline. */
  private void drawPie() {
    double total = marks.stream().mapToDouble(row -> row.path("theta").asDouble()).sum();
    double start = 0;
    for (int i = 0; i < marks.size() && total > 0; i++) {
      double share = 100 * marks.get(i).path("theta").asDouble() / total;
      add(
          "<circle r='65' pathLength='100' fill='none' stroke='%s' stroke-width='130' stroke-dasharray='0 %.3f %.3f 100' transform='translate(340 175) rotate(-90)'/>",
          colour(i), start, share);
      start += share;
    }
  }

  private void drawOnAxes() {
    Axis x =
        new Axis(
            "x",
            marks.stream()
                .flatMapToDouble(
                    row ->
                        Stream.of("x", "x2")
                            .filter(row::has)
                            .mapToDouble(end -> position(row, "x", end))));
    boolean binned = spec.path("encoding").has("x2");
    boolean stacks = mark.equals("area") || binned || spec.at("/encoding/y").has("stack");
    // What is negative is stacked downwards.
    Map<List<?>, Double> stacked = new HashMap<>();
    double[] tops =
        marks.stream()
            .mapToDouble(
                row ->
                    stacks
                        ? stacked.merge(
                            List.of(row.path("x"), position(row, "y", "y") < 0),
                            position(row, "y", "y"),
                            Double::sum)
                        : position(row, "y", "y"))
            .toArray();
    Axis y =
        new Axis(
            "y",
            mark.equals("box")
                ? marks.stream()
                    .flatMapToDouble(
                        row ->
                            DoubleStream.of(
                                row.path("low").asDouble(), row.path("high").asDouble()))
                : DoubleStream.concat(DoubleStream.of(0), Arrays.stream(tops)));
    DoubleSummaryStatistics shades =
        marks.stream().mapToDouble(row -> row.path("fill").asDouble()).summaryStatistics();
    double band = WIDTH * (x.share(1) - x.share(0)) * 0.9;
    x.ticks()
        .forEach(
            (at, label) -> text(LEFT + WIDTH * x.share(at), TOP + HEIGHT + 16, "middle", label));
    y.ticks()
        .forEach(
            (at, label) -> {
              add("<path d='M%d %.1fh%d' stroke='#ddd'/>", LEFT, down(y, at), WIDTH);
              text(LEFT - 6, down(y, at) + 4, "end", label);
            });
    text(
        LEFT + WIDTH / 2.0,
        TOP + HEIGHT + 40,
        "middle",
        spec.at("/encoding/x/title").asText()
            + " (across), "
            + spec.at("/encoding/y/title").asText()
            + " (up)");

    double largest =
        marks.stream().mapToDouble(row -> row.path("size").asDouble(1)).max().orElse(1);
    Map<Integer, Deque<String>> outlines = new TreeMap<>();
    for (int i = 0; i < marks.size(); i++) {
      JsonNode row = marks.get(i);
      int group = series.indexOf(row.path("color").asText());
      double across = LEFT + WIDTH * x.share(position(row, "x", "x"));
      double top = down(y, tops[i]);
      double base = down(y, stacks ? tops[i] - position(row, "y", "y") : 0);
      if (mark.equals("box")) {
        add(
            "<path d='M%.1f %.1fV%.1f' stroke='black'/>",
            across, down(y, row.path("low").asDouble()), down(y, row.path("high").asDouble()));
        rectangle(across - band / 2, band, top, down(y, row.path("y2").asDouble()), colour(0));
        add(
            "<path d='M%.1f %.1fh%.2f' stroke='%s' stroke-width='2'/>",
            across - band / 2, down(y, row.path("median").asDouble()), band, colour(1));
      } else if (mark.equals("rect")) {
        double share =
            (row.path("fill").asDouble() - shades.getMin())
                / Math.max(Double.MIN_NORMAL, shades.getMax() - shades.getMin());
        rectangle(
            across - band / 2,
            band,
            down(y, tops[i] - 0.45),
            down(y, tops[i] + 0.45),
            "hsl(211, 55%, " + Math.round(90 - 65 * share) + "%)");
      } else if (binned) {
        rectangle(
            across,
            LEFT + WIDTH * x.share(position(row, "x", "x2")) - across,
            top,
            base,
            colour(group));
      } else if (mark.equals("bar")) {
        double width = stacks ? band : band / series.size();
        rectangle(
            across - band / 2 + (stacks ? 0 : group * width), width, top, base, colour(group));
      } else if (mark.equals("line") || mark.equals("area")) {
        Deque<String> outline = outlines.computeIfAbsent(group, unused -> new ArrayDeque<>());
        outline.addLast(String.format(Locale.ROOT, "%.1f,%.1f", across, top));
        if (stacks) {
          outline.addFirst(String.format(Locale.ROOT, "%.1f,%.1f", across, base));
        }
      } else {
        double radius =
            row.has("size") ? 1 + 5 * Math.sqrt(row.path("size").asDouble() / largest) : 3;
        add(
            "<circle cx='%.1f' cy='%.1f' r='%.1f' fill='%s' opacity='.7'/>",
            across, top, radius, colour(group));
      }
    }
    outlines.forEach(
        (group, points) ->
            add(
                "<polyline points='%s' fill='%s' stroke='%s' stroke-width='2'/>",
                String.join(" ", points), stacks ? colour(group) : "none", colour(group)));
  }

  private void rectangle(double left, double width, double top, double base, String fill) {
    add("<path d='M%.1f %.1fh%.2fV%.1fh-%3$.2fz' fill='%s'/>", left, top, width, base, fill);
  }

  private List<String> categoriesOf(String channel) {
    JsonNode order = spec.at("/encoding/" + channel + "/sort");
    return categories.computeIfAbsent(
        channel,
        unused ->
            (order.isArray() ? order.valueStream() : marks.stream().map(row -> row.path(channel)))
                .map(JsonNode::asText)
                .distinct()
                .toList());
  }

  private String typeOf(String channel) {
    return spec.at("/encoding/" + channel + "/type").asText();
  }

  private double position(JsonNode row, String channel, String field) {
    String text = row.path(field).asText();
    return switch (typeOf(channel)) {
      case "nominal" -> categoriesOf(channel).indexOf(text);
      case "temporal" ->
          (double) Instant.parse(text.contains("T") ? text : text + "T00:00:00Z").getEpochSecond();
      default -> row.path(field).asDouble();
    };
  }

  private static double down(Axis y, double value) {
    return TOP + HEIGHT * (1 - y.share(value));
  }

  private static String colour(int index) {
    return COLOURS.get(index % COLOURS.size());
  }

  private void text(double x, double y, String anchor, String text) {
    add(
        "<text x='%.1f' y='%.1f' text-anchor='%s'>%s</text>",
        x, y, anchor, org.apache.commons.text.StringEscapeUtils.escapeXml10(text));
  }

  @SuppressWarnings("AnnotateFormatMethod")
  private void add(String format, Object... values) {
    svg.append(String.format(Locale.ROOT, format, values));
  }

  /** The extent of one channel's positions. */
  private final class Axis {
    private final String channel;
    private final double low;
    private final double high;

    Axis(String channel, DoubleStream positions) {
      DoubleSummaryStatistics extent = positions.summaryStatistics();
      double margin =
          (typeOf(channel).equals("nominal") || extent.getMin() >= extent.getMax()) ? 0.5 : 0;
      this.channel = channel;
      this.low = (extent.getCount() == 0 ? 0 : extent.getMin()) - margin;
      this.high = (extent.getCount() == 0 ? 0 : extent.getMax()) + margin;
    }

    double share(double position) {
      return (position - low) / (high - low);
    }

    Map<Double, String> ticks() {
      Map<Double, String> ticks = new TreeMap<>();
      if (typeOf(channel).equals("nominal")) {
        List<String> names = categoriesOf(channel);
        for (int i = 0; i < names.size(); i += 1 + names.size() / 12) {
          ticks.put((double) i, org.apache.commons.lang3.StringUtils.abbreviate(names.get(i), 14));
        }
        return ticks;
      }
      double step = Bins.roundStep((high - low) / TICKS);
      for (int i = 0; i <= TICKS; i++) {
        double at = (Math.ceil(low / step) + i) * step;
        if (at <= high) {
          ticks.put(at, label(at));
        }
      }
      return ticks;
    }

    private String label(double at) {
      if (!typeOf(channel).equals("temporal")) {
        return new BigDecimal(at, new MathContext(12)).stripTrailingZeros().toPlainString();
      }
      String time = Instant.ofEpochSecond((long) at).toString();
      return high - low > TICKS * 86_400
          ? time.substring(0, 10)
          : time.substring(5, 19).replace('T', ' ');
    }
  }
}
