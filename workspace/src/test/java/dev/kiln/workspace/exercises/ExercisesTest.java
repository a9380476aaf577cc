package dev.kiln.workspace.exercises;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kiln.kernel.output.MimeBundle;
import dev.kiln.kernel.testing.Outcome;
import dev.kiln.kernel.testing.Rows;
import dev.kiln.workspace.SparkNotebook;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;

class ExercisesTest {
  @RegisterExtension static final SparkNotebook NOTEBOOK = new SparkNotebook();

  @ParameterizedTest
  @Rows(
      """
      3 ⇒ 3L
      0.1 + 0.2 ⇒ 0.3
      null ⇒ null
      1234567890.12 ⇒ new BigDecimal("1234567890.12")
      dataFrame("d DOUBLE", row(1234567890123.0002)) ⇒ dataFrame("d DOUBLE", row(1234567890123.0))
      dataFrame("a INT, b STRING", row(1, "y"), row(1, "x")) ⇒ dataFrame("a INT, b STRING", row(1, "x"), row(1, "y")).sort("a")
      new int[] {1, 2} ⇒ List.of(1L, 2.0)
      Map.of("a", 1L) ⇒ Map.of("a", 1)
      Set.of(1, 2) ⇒ new TreeSet<>(List.of(2L, 1L))
      dataFrame("a INT, b STRING", row(2, null), row(1, "x")) ⇒ dataFrame("A LONG, b STRING", row(1L, "x"), row(2L, null))
      spark.sql("SELECT array(1) a, map('k', 2) m") ⇒ spark.sql("SELECT array(1L) a, map('k', 2L) m")
      """)
  void aCheckPasses(String actual, String expected) {
    Outcome outcome = NOTEBOOK.run("check(\"<b>\", " + actual + ", " + expected + ");");
    assertThat(outcome.shown(MimeBundle.TEXT)).isEqualTo("✓ <b>: passed");
    assertThat(outcome.shown(MimeBundle.HTML)).contains("&lt;b&gt;");
  }

  @ParameterizedTest
  @Rows(
      """
      "3" ⇒ 3 ⇒ Expected: 3
        Got:      "3"
      9007199254740993L ⇒ 9007199254740992L ⇒ Got:      9007199254740993
      List.of(2, 1) ⇒ List.of(1, 2) ⇒ Expected: [1, 2]
      List.of("1") ⇒ List.of(1) ⇒ their types differ
      dataFrame("id STRING", row("0")) ⇒ spark.range(1) ⇒ Expected the types struct<id:bigint>
      spark.range(1) ⇒ dataFrame("a INT, b STRING") ⇒ Expected the columns [a, b], and got [id].
      spark.range(2).union(spark.range(1)) ⇒ spark.range(3) ⇒ Missing:
          [2]
        Not expected:
          [0]
      spark.range(2).sort(col("id").desc()) ⇒ spark.range(2).sort("id") ⇒ Row 1 should be [0], and is [1].
      """)
  void aCheckTellsTheDifference(String actual, String expected, String difference) {
    assertThat(NOTEBOOK.error("check(\"One\", " + actual + ", " + expected + ");"))
        .contains(difference);
  }

  @Test
  void wrongNumbersAreNotBlamedOnTheirTypes() {
    assertThat(NOTEBOOK.error("check(\"n\", spark.range(1), dataFrame(\"id INT\", row(5)));"))
        .contains("Missing")
        .doesNotContain("types");
  }
}
