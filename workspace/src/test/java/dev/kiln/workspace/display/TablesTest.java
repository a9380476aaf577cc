package dev.kiln.workspace.display;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.kiln.kernel.output.MimeBundle;
import dev.kiln.kernel.testing.Outcome;
import dev.kiln.kernel.testing.Rows;
import dev.kiln.workspace.SparkNotebook;
import java.io.IOException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;

class TablesTest {
  @RegisterExtension static final SparkNotebook NOTEBOOK = new SparkNotebook();

  @ParameterizedTest
  @Rows(
      """
      9007199254740993L, 12345678901234567890.123456789BD, 0.000000010BD ⇒ 9007199254740993|12345678901234567890.123456789|0.000000010
      NULL, 'null', '', double('NaN') ⇒ NULL|null||NaN
      1 id, 2 id, 3 ID, 4 `a.b` ⇒ 1|2|3|4
      X'00FF', map(1, array(named_struct('d', DATE'1582-10-10'))), parse_json('[1]') ⇒ [00 FF]|{1 -> [{1582-10-10}]}|[1]
      """)
  void valuesAreShownExactly(String select, String row) {
    assertThat(NOTEBOOK.sql("SELECT " + select)).containsExactly(row);
  }

  @Test
  void aLongValueIsWholeAndStaysOnItsLine() {
    assertThat(NOTEBOOK.sql("SELECT 'a\\nb', repeat('x', 5000)"))
        .containsExactly("a\\nb|" + "x".repeat(5000));
  }

  @Test
  void theTextIsTheLayoutOfShow() {
    Outcome outcome =
        NOTEBOOK.run(
            "var wide = spark.sql(\"SELECT 1 a, '漢字' name, NULL c\"); wide.show(false); display(wide);");
    assertThat(outcome.shown(MimeBundle.TEXT)).isEqualTo(outcome.stdout().strip());
  }

  @Test
  void markupInNamesAndValuesStaysText() {
    assertThat(
            NOTEBOOK.run("%sql SELECT '<script>$x$ & </td>' `<b>`, NULL n").shown(MimeBundle.HTML))
        .contains("&lt;script&gt;&#36;x&#36; &amp; &lt;/td&gt;")
        .doesNotContain("<b>");
  }

  @ParameterizedTest
  @Rows(
      """
      SELECT * FROM range(1000) ⇒ 1000 ⇒ false
      SELECT * FROM range(0, 1001, 1, 300) ⇒ 1000 ⇒ true
      SELECT * FROM range(5000000000) ⇒ 1000 ⇒ true
      SELECT * FROM range(0, 5000, 1, 7) LIMIT 1000 ⇒ 1000 ⇒ false
      SELECT * FROM range(0, 50, 1, 7) LIMIT 9 OFFSET 3 ⇒ 9 ⇒ false
      SELECT id % 3 FROM range(100) GROUP BY 1 ⇒ 3 ⇒ false
      SELECT * FROM range(0) ⇒ 0 ⇒ false
      SELECT repeat('x', 500000 + CAST(id AS INT)) FROM range(0, 5000, 1, 2500) ⇒ 4 ⇒ true
      SELECT repeat('x', 30000000 + CAST(id AS INT)) FROM range(1) ⇒ 1 ⇒ true
      """)
  void limits(String query, int rows, boolean truncated) {
    Outcome outcome = NOTEBOOK.run("%sql " + query);
    assertThat(outcome.rows()).hasSize(rows);
    assertThat(outcome.shown(MimeBundle.TEXT).contains("truncated")).isEqualTo(truncated);
    assertThat(outcome.shown(MimeBundle.HTML).contains("truncated")).isEqualTo(truncated);
    assertThat(outcome.shown(MimeBundle.TEXT).length()).isLessThan(2_100_000);
  }

  @Test
  void aSortedResultKeepsItsOrderAndTheLimitCanBeRaised() {
    assertThat(
            NOTEBOOK
                .run("display(spark.range(0, 9000, 1, 5).orderBy(col(\"id\").desc()), 3000);")
                .rows())
        .isEqualTo(IntStream.range(0, 3000).mapToObj(i -> String.valueOf(8999 - i)).toList());
  }

  @ParameterizedTest
  @Rows(
      """
      List.of(1, 2) ⇒ value / 1 / 2
      new double[] {1.5} ⇒ value / 1.5
      new TreeMap<>(Map.of("a", 1)) ⇒ key|value / a|1
      new Pet("Rex", null) ⇒ name|price / Rex|NULL
      List.of(new Pet("Rex", new BigDecimal("1E-8"))) ⇒ name|price / Rex|0.00000001
      List.of(Map.of("a", 1), Map.of("b", 2)) ⇒ a|b / 1|NULL / NULL|2
      sc.parallelize(List.of("x")).map(name -> new Pet(name, null)) ⇒ name|price / x|NULL
      sc.parallelize(List.of(1)).mapToPair(n -> new Tuple2<>(n, "a")) ⇒ _1|_2 / 1|a
      spark.range(1).toDF().collectAsList() ⇒ id / 0
      dataFrame("a BIGINT, d DECIMAL(3,1), s STRUCT<x: ARRAY<DOUBLE>>", row(1, 2, row(List.of(3)))) ⇒ a|d|s / 1|2.0|{[3.0]}
      """)
  void javaValuesAreTables(String value, String table) {
    assertThat(
            NOTEBOOK
                .run("record Pet(String name, BigDecimal price) {} display(" + value + ");")
                .table())
        .containsExactly(table.split(" / ", -1));
  }

  @ParameterizedTest
  @Rows(
      """
      SELECT id % 3 k, sum(id), collect_list(id) FROM range(9) GROUP BY k ORDER BY k
      SELECT id, rank() OVER (ORDER BY id % 2) FROM range(9) ORDER BY id
      SELECT sum(id / 7e0) FROM range(999)
      SELECT max(n) FROM (SELECT monotonically_increasing_id() n FROM range(9))
      SELECT id FROM (SELECT id, rand(1) r FROM range(9)) ORDER BY r
      """)
  void aQueryIsShownAsItIsCollected(String query) {
    Outcome outcome =
        NOTEBOOK.run(
            "var small = spark.sql(\"" + query + "\"); display(small); small.show(false);");
    assertThat(outcome.table()).isEqualTo(Outcome.tableIn(outcome.stdout()));
  }

  @Test
  void aCachedQueryIsShownFromTheCache() {
    NOTEBOOK.run(
        "var stamped = spark.range(2).withColumn(\"t\", current_timestamp()).cache(); stamped.count();");
    assertThat(NOTEBOOK.run("display(stamped.orderBy(\"id\"));").rows())
        .isEqualTo(NOTEBOOK.run("display(stamped);").rows());
    NOTEBOOK.run("spark.catalog().clearCache();");
  }

  @Test
  void aTableThatIsTooWideIsCutWithANotice() {
    Outcome outcome =
        NOTEBOOK.run(
            "display(spark.range(1).select(IntStream.range(0, 2001).mapToObj(i -> lit(i).alias(\"c\")).toArray(Column[]::new)));");
    assertThat(outcome.rows())
        .containsExactly(IntStream.range(0, 2000).mapToObj(String::valueOf).collect(joining("|")));
    assertThat(outcome.shown(MimeBundle.TEXT))
        .endsWith("the first 2,000 of 2,001 columns (truncated)");
  }

  @ParameterizedTest
  @Rows(
      """
      %sql SELECT map('k', array(named_struct('n', 9007199254740993L, 's', NULL))) m
      record Leaf(long n, String s) {} display(List.of(Map.of("m", Map.of("k", List.of(new Leaf(9007199254740993L, null))))));
      """)
  void nestedValuesKeepTheirExactText(String cell) throws IOException {
    JsonNode table =
        new ObjectMapper().readTree(NOTEBOOK.run(cell).shown("application/vnd.kiln.table+json"));
    assertThat(table.at("/columns/0/kind").asText()).isEqualTo("nested");
    assertThat(table.at("/nested/0/0").asText())
        .isEqualTo("{\"k\":[{\"n\":9007199254740993,\"s\":null}]}");
  }
}
