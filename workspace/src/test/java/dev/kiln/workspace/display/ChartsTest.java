package dev.kiln.workspace.display;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.kiln.kernel.output.MimeBundle;
import dev.kiln.kernel.testing.Outcome;
import dev.kiln.kernel.testing.Rows;
import dev.kiln.workspace.SparkNotebook;
import java.io.ByteArrayInputStream;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;

class ChartsTest {
  @RegisterExtension static final SparkNotebook NOTEBOOK = new SparkNotebook();

  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Comparator<JsonNode> BY_VALUE =
      (a, b) ->
          a.isNumber() && b.isNumber()
              ? a.decimalValue().compareTo(b.decimalValue())
              : a.toString().compareTo(b.toString());

  @BeforeAll
  static void makeData() {
    NOTEBOOK.run(
        "var many = spark.sql(\"SELECT id, id % 2 `a.b`, DATE'2020-01-01' + CAST(id % 3 AS INT) day, IF(id % 2 = 0, 'even', NULL) parity FROM range(6000)\");");
  }

  @ParameterizedTest
  @Rows(
      """
      bar("parity", sum("id")) ⇒ bar ⇒ [{"x": "NULL", "y": 9000000}, {"x": "even", "y": 8997000}]
      pie("a.b", count("id")) ⇒ arc ⇒ [{"color": "0", "theta": 3000}, {"color": "1", "theta": 3000}]
      line("day", count("id")) ⇒ line ⇒ [{"x": "2020-01-01", "xText": "2020-01-01", "y": 2000}, {"x": "2020-01-02", "xText": "2020-01-02", "y": 2000}, {"x": "2020-01-03", "xText": "2020-01-03", "y": 2000}]
      by("parity").stacked().bar("a.b", min("id")) ⇒ bar ⇒ [{"x": "0", "color": "even", "y": 0}, {"x": "1", "color": "NULL", "y": 1}]
      heatMap("a.b", "parity", count("id")) ⇒ rect ⇒ [{"x": "0", "y": "even", "fill": 3000}, {"x": "1", "y": "NULL", "fill": 3000}]
      by("parity").area("a.b", max("id")) ⇒ area ⇒ [{"x": 0, "color": "even", "y": 5998}, {"x": 1, "color": "NULL", "y": 5999}]
      """)
  void aChartCoversAllRows(String call, String mark, String values) throws Exception {
    JsonNode spec = specOf(call);
    assertThat(spec.at("/mark/type").asText()).isEqualTo(mark);
    assertThat(spec.at("/data/values").equals(BY_VALUE, JSON.readTree(values)))
        .as("%s", spec)
        .isTrue();
  }

  @Test
  void aBoxHasExactQuartiles() throws Exception {
    assertThat(
            specOf("box(\"a.b\", \"id\")")
                .at("/data/values/0")
                .equals(
                    BY_VALUE,
                    JSON.readTree(
                        "{\"x\": \"0\", \"low\": 0, \"y\": 1499.5, \"median\": 2999, \"y2\": 4498.5, \"high\": 5998}")))
        .isTrue();
  }

  @Test
  void anAxisOfWholeNumbersSuchAsYearsHasNoFractionsOrCommas() throws Exception {
    assertThat(specOf("line(\"a.b\", count(\"id\"))").at("/encoding/x/axis"))
        .hasToString("{\"format\":\"d\",\"tickMinStep\":1}");
  }

  @Test
  void aHistogramCoversAllRows() throws Exception {
    JsonNode spec = specOf("histogram(\"id\")");
    assertThat(spec.at("/mark/type").asText()).isEqualTo("bar");
    assertThat(
            spec.at("/data/values")
                .valueStream()
                .map(
                    bar ->
                        List.of(
                            bar.get("x").asDouble(),
                            bar.get("x2").asDouble(),
                            bar.get("y").asDouble())))
        .isEqualTo(
            IntStream.range(0, 12)
                .mapToObj(i -> List.of(500.0 * i, 500.0 * i + 500, 500.0))
                .toList());
  }

  @Test
  void aLargeScatterIsGatheredAndSaysSo() throws Exception {
    JsonNode spec = specOf("scatter(\"id\", \"a.b\")");
    assertThat(
            spec.at("/data/values")
                .valueStream()
                .mapToInt(point -> point.get("size").asInt())
                .sum())
        .isEqualTo(6000);
    assertThat(spec.get("title").asText()).startsWith("All rows");
  }

  @ParameterizedTest
  @Rows(
      """
      bar("id", count("id")) ⇒ over 5,000 marks
      pie("parity", sum(col("id").minus(2999.5))) ⇒ negative share, and even has -1500
      histogram("parity") ⇒ needs numbers
      bar("day", max("parity")) ⇒ needs numbers
      """)
  void aChartThatWouldMisleadIsRefused(String call, String wanted) {
    assertThat(NOTEBOOK.error("chart(many)." + call + ";")).contains(wanted);
  }

  @Test
  void summarize() {
    assertThat(
            NOTEBOOK
                .run(
                    "dbutils.data.summarize(many.selectExpr(\"*\", \"array(id % 2) list\", \"IF(id = 0, double('NaN'), pow(id, 4)) skewed\", \"NULL none\"));")
                .rows())
        .containsExactly(
            "id|bigint|6000|0|6000|0|5999|██████████",
            "a.b|bigint|6000|0|2|0|1|█········█",
            "day|date|6000|0|3|2020-01-01|2020-01-03|█····█···█",
            "parity|string|3000|3000|1|even|even|█",
            "list|array<bigint>|6000|0|2|NULL|NULL|██",
            "skewed|double|6000|0|6000|1.0|NaN|█▂▂▁▁▁▁▁▁▁",
            "none|void|0|6000|0|NULL|NULL|");
  }

  /** Checks the forms for other front ends too. */
  private static JsonNode specOf(String call) throws Exception {
    Outcome outcome = NOTEBOOK.run("chart(many)." + call + ";");
    byte[] svg =
        Base64.getDecoder().decode(outcome.shown(MimeBundle.HTML).replaceAll(".*base64,|\">$", ""));
    assertThat(
            DocumentBuilderFactory.newDefaultInstance()
                .newDocumentBuilder()
                .parse(new ByteArrayInputStream(svg))
                .getDocumentElement()
                .getChildNodes()
                .getLength())
        .isGreaterThan(3);
    assertThat(outcome.shown(MimeBundle.TEXT)).startsWith("+-");
    return JSON.readTree(outcome.shown("application/vnd.vegalite.v5+json"));
  }
}
