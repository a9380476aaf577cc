package dev.kiln.workspace.advice;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kiln.kernel.testing.Rows;
import dev.kiln.workspace.SparkNotebook;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;

class AdviceTest {
  @RegisterExtension static final SparkNotebook NOTEBOOK = new SparkNotebook();

  @ParameterizedTest
  @Rows(
      """
      System.exit(73); ⇒ System.exit(73)
      Runtime.getRuntime().halt(5); ⇒ System.exit(5)
      IntConsumer quit = System::exit; quit.accept(6); ⇒ System.exit(6)
      int down(int n) { return down(n + 1) + 1; } down(0) ⇒ StackOverflowError
      new long[Integer.MAX_VALUE - 8][] ⇒ spark.driver.memory
      var e = new Exception(); for (int i = 0; i < 99; i++) e = new Exception("n" + i, e); throw e; ⇒ more causes
      StorageLevel.DISK_ONLY() ⇒ import org.apache.spark.storage.StorageLevel
      udf(s -> s.length()) ⇒ udf((String s) ->
      udf(s -> s) ⇒ udf((String s) ->
      spark.range(1).map(n -> n) ⇒ encoder too
      StringUtils.capitalize("a") ⇒ import org.apache.commons.lang3.StringUtils
      udf((int n) -> n) ⇒ boxed types
      var untyped = x -> x; ⇒ needs a type
      %sql SELECT split('a', ',')[2] ⇒ get(array, i)
      %sql SELECT CAST('x' AS INT) ⇒ try_cast
      spark.range(1).select("di") ⇒ `id`
      %sql SELECT * FROM main.sales.t ⇒ Kiln has no Unity Catalog
      %slq SELECT 1 ⇒ Did you mean %sql?
      %r print(1) ⇒ Kiln has no R
      var text = "a"; var text = text + "b"; ⇒ leave out var
      """)
  void aMistakeIsToldInFewLinesAndTheKernelLives(String cell, String wanted) {
    String error = NOTEBOOK.error(cell);
    assertThat(error).contains(wanted).doesNotContain("$Cell", "kiln$");
    assertThat(error.lines()).hasSizeLessThanOrEqualTo(12);
    assertThat(NOTEBOOK.value("1")).isEqualTo("1");
  }

  @Test
  void twoVersionsOfATypeAreToldApart() {
    NOTEBOOK.run("record Point(int x) {} Point corner = new Point(4);");
    NOTEBOOK.run("record Point(int x, int y) {}");
    assertThat(NOTEBOOK.error("Point mixed = corner;")).contains("mixes its two versions");
  }

  @ParameterizedTest
  @Rows(
      """
      %fs head {}
      dbutils.fs.ls("{}")
      spark.read().csv("{}")
      sc.textFile("{}").count()
      %sql SELECT * FROM csv.`{}`
      """)
  void aPathThatExistsOnlyLocallySuggestsFile(String cell) {
    String local = SparkNotebook.CHECKOUT.resolve("README.md").toString();
    assertThat(NOTEBOOK.error(cell.replace("{}", local))).contains("write file:" + local);
  }
}
