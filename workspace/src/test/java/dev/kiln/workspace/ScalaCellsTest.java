package dev.kiln.workspace;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ScalaCellsTest {
  @RegisterExtension static final SparkNotebook NOTEBOOK = new SparkNotebook();

  @Test
  void caseClassesAndUdfsAreSharedWithSql() {
    assertThat(
            NOTEBOOK.value(
                """
        %scala
        case class Toy(name: String, price: Int)
        val markup = 2
        spark.udf.register("loud", (name: String) => name.toUpperCase * markup)
        Seq(Toy("kite", 5)).toDS.map(t => t.copy(price = t.price * markup)).createOrReplaceTempView("toys")
        """))
        .startsWith("class Toy\nval markup: Int = 2");
    assertThat(NOTEBOOK.sql("SELECT loud(name), price FROM toys")).containsExactly("KITEKITE|10");
    assertThat(NOTEBOOK.run("%scala display(Seq(Toy(_sqldf.first.getString(0), 1)))").rows())
        .containsExactly("KITEKITE|1");
    assertThat(NOTEBOOK.complete("%scala Toy(\"\", 1).pri")).contains("%scala Toy(\"\", 1).price");
  }

  @Test
  void errorsNameTheirLines() {
    assertThat(NOTEBOOK.error("%scala sys.exit(2)")).contains("exit(2) ended this cell");
    assertThat(NOTEBOOK.error("%scala\nval text: Int = \"a\""))
        .contains("type mismatch", "line 2: val text");
    assertThat(NOTEBOOK.error("%scala\n\nsc.parallelize(Seq(0)).map(1 / _).collect"))
        .isEqualTo(
            "ArithmeticException: / by zero\n  at line 3: sc.parallelize(Seq(0)).map(1 / _).collect");
  }

  @Test
  void anInterruptStopsALoopAndRunsItsCleanup() {
    assertThat(
            NOTEBOOK
                .interrupt(
                    "%scala try { println(\"go\"); while (true) {} } finally { Thread.sleep(50); println(\"done\") }",
                    "go")
                .stdout())
        .isEqualTo("go\ndone\n");
  }

  @Test
  void aChildHasItsOwnClassesAndWidgets() throws IOException {
    SparkNotebook.write(
        "in-scala",
        "%scala\npackage toys\ncase class Size(n: Int)",
        "%scala dbutils.notebook.exit(sc.parallelize(Array(dbutils.widgets.get(\"n\"))).map(n => toys.Size(n.toInt)).first.toString)");
    assertThat(
            NOTEBOOK.value(
                "%scala val size = dbutils.notebook.run(\"in-scala\", 0, Map(\"n\" -> \"7\"))"))
        .isEqualTo("val size: String = Size(7)");
  }

  @Test
  void anEchoThatIsCutShowsNoPartOfASecret() {
    assertThat(
            NOTEBOOK.value(
                "%scala val long = \"x\" * 770 + dbutils.secrets.get(\"ci\", \"db_pass\") * 9"))
        .contains("x[RED")
        .doesNotContain("ci-");
  }
}
