package dev.kiln.workspace.magics;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kiln.kernel.testing.Rows;
import dev.kiln.workspace.SparkNotebook;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;

class VariablesInMagicsTest {
  @RegisterExtension static final SparkNotebook NOTEBOOK = new SparkNotebook();

  @ParameterizedTest
  @Rows(
      """
      7 ⇒ int|7
      7L ⇒ bigint|7
      "it's -- :v ${x}" ⇒ string|it's -- :v ${x}
      new BigDecimal("1.50") ⇒ decimal(3,2)|1.50
      LocalDate.of(2026, 2, 3) ⇒ date|2026-02-03
      LocalDateTime.of(2026, 2, 3, 4, 5) ⇒ timestamp_ntz|2026-02-03 04:05:00
      DayOfWeek.MONDAY ⇒ string|MONDAY
      List.of(1, 2) ⇒ array<int>|[1, 2]
      Map.of("a", 1) ⇒ map<string,int>|{a -> 1}
      """)
  void sqlParametersKeepTheirTypes(String value, String row) {
    NOTEBOOK.run("var v = " + value + ";");
    assertThat(NOTEBOOK.sql("SELECT typeof(:v), CAST(:v AS STRING)")).containsExactly(row);
  }

  @Test
  void aListFillsIn() {
    NOTEBOOK.run("var some = List.of(1L, 3L); var none = List.of();");
    assertThat(
            NOTEBOOK.sql(
                "SELECT count_if(id IN (:some)), count_if(id NOT IN (:none)) FROM range(5)"))
        .containsExactly("2|5");
  }

  @Test
  void aWidgetWinsAndAJsonPathIsNoParameter() {
    NOTEBOOK.run(
        "var who = \"variable\"; dbutils.widgets.text(\"who\", \"widget\"); var a = spark;");
    assertThat(NOTEBOOK.sql("SELECT :who, j:a FROM (SELECT '{\"a\": 1}' j)"))
        .containsExactly("widget|1");
    assertThat(NOTEBOOK.error("%sql SELECT :a")).contains("The variable a holds a");
  }

  @Test
  void theShellAndFileCommandsGetValuesAsData() {
    NOTEBOOK.run(
        "var odd = \"a b; $(echo no) *\"; String nothing = null; dbutils.fs.put(\"/given/other\", \"x\");");
    assertThat(NOTEBOOK.run("%sh --with odd\necho \"$odd\"").stdout())
        .isEqualTo("a b; $(echo no) *\n");
    assertThat(NOTEBOOK.run("%sh echo \"[$odd]\"").stdout()).isEqualTo("[]\n");
    NOTEBOOK.run("%fs --with odd put /given/$odd text");
    assertThat(NOTEBOOK.value("dbutils.fs.head(\"/given/\" + odd)")).isEqualTo("text");
    NOTEBOOK.run("odd = \"*\";");
    NOTEBOOK.attempt("%fs --with odd rm /given/$odd");
    assertThat(NOTEBOOK.error("%fs --with nothing rm -r /given/$nothing")).contains("is null");
    assertThat(NOTEBOOK.value("dbutils.fs.ls(\"/given\").size()")).isEqualTo("2");
  }
}
