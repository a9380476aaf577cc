package dev.kiln.workspace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kiln.kernel.testing.Rows;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;

class EncodersTest {
  @RegisterExtension static final SparkNotebook NOTEBOOK = new SparkNotebook();

  @ParameterizedTest
  @Rows(
      """
      dataFrame("a INT", row(1), row("x")) ⇒ row 2, column a is INT, and can't hold the String x
      dataFrame("a INT", row(1.5)) ⇒ can't hold the Double 1.5
      dataFrame("a INT", row(1, 2)) ⇒ row 1 has 2 values, for 1 columns
      record Loose(Object any) {} encoder(Loose.class) ⇒ (in Loose.any)
      record Node(Node next) {} encoder(Node.class) ⇒ Node contains itself
      toDS(List.of()) ⇒ toDS(list, Type.class)
      """)
  void rowsThatDoNotFitAreRefused(String cell, String wanted) {
    assertThat(NOTEBOOK.error(cell)).contains(wanted);
  }

  @Test
  void variablesNamedLikePackagesDoNotBreakUdfs() {
    assertThat(
            NOTEBOOK.value(
                "String org = \"a\"; int dev = 1, scala = 3; udf((Long n) -> n).deterministic() + org + dev"))
        .isEqualTo("truea1");
  }

  @Test
  void aRegisteredUdfKeepsItsDefinitionAndIsNamed() {
    NOTEBOOK.run("int rate() { return 5; }");
    NOTEBOOK.run("spark.udf().register(\"rated\", udf((Integer n) -> n * rate()));");
    assertThat(NOTEBOOK.run("int rate() { return 9; }").stderr())
        .startsWith("The registered UDF rated keeps the earlier definition of rate.")
        .hasLineCount(1);
    assertThat(NOTEBOOK.sql("SELECT rated(1)")).containsExactly("5");
  }
}
