package dev.kiln.workspace.completion;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kiln.kernel.testing.Rows;
import dev.kiln.workspace.SparkNotebook;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;

class CompletionTest {
  @RegisterExtension static final SparkNotebook NOTEBOOK = new SparkNotebook();

  private static final String JOBS = "spark.sparkContext().dagScheduler().nextJobId().get()";

  @BeforeAll
  static void makeData() {
    NOTEBOOK.run(
        "var pets = dataFrame(\"name STRING, legs INT\", row(\"Rex\", 4)); pets.write().saveAsTable(\"pet_shop\");");
    NOTEBOOK.run(
        "var homes = dataFrame(\"landlord STRING\"); dbutils.fs.put(\"/completed/a b.csv\", \"x\");");
  }

  @ParameterizedTest
  @Rows(
      """
      spark.ran ⇒ spark.range(
      var fresh = "🙂🙂"; fresh.isBl¦ // 🙂 ⇒ var fresh = "🙂🙂"; fresh.isBlank() // 🙂
      import org.apache.iceb ⇒ import org.apache.iceberg.
      import com.ibm.icu.text.Translit ⇒ import com.ibm.icu.text.Transliterator
      import java.util.concurrent.Sema ⇒ import java.util.concurrent.Semaphore
      // spark.ran
      %s ⇒ %scala ‖ %sh ‖ %skip ‖ %sql
      %fs mk ⇒ %fs mkdirs
      %fs ls /File ⇒ %fs ls /FileStore/
      %fs head "dbfs:/completed/a  ⇒ %fs head "dbfs:/completed/a b.csv
      !cat /dbfs/compl ⇒ !cat /dbfs/completed/
      spark.read().csv("/compl ⇒ spark.read().csv("/completed/
      pets.select("l ⇒ pets.select("legs
      pets.where(col("l¦")) ⇒ pets.where(col("legs"))
      col("landl ⇒ col("landlord
      spark.table("pet_s ⇒ spark.table("pet_shop
      spark.table("pet_shop").select("n ⇒ spark.table("pet_shop").select("name
      %sql SELE ⇒ %sql SELECT
      %sql select array_dis ⇒ %sql select array_distinct
      %sql SELECT '🙂' FROM pet_ ⇒ %sql SELECT '🙂' FROM pet_shop
      %sql SELECT * FROM default.pet_ ⇒ %sql SELECT * FROM default.pet_shop
      %sql SELECT leg¦ FROM pet_shop ⇒ %sql SELECT legs FROM pet_shop
      %time %sql SELECT p.n¦ FROM pet_shop p ⇒ %time %sql SELECT p.name FROM pet_shop p
      """)
  void completionStartsNoJob(String typed, String completed) {
    String before = NOTEBOOK.value(JOBS);
    assertThat(NOTEBOOK.complete(typed))
        .containsExactly(completed == null ? new String[0] : completed.split(" ‖ ", -1));
    assertThat(NOTEBOOK.value(JOBS)).isEqualTo(before);
  }

  @Test
  void completingATypeAddsItsImport() {
    assertThat(NOTEBOOK.complete("var level = StorageLeve"))
        .contains("import org.apache.spark.storage.StorageLevel;\nvar level = StorageLevel");
  }

  @Test
  void scalasInnerWorkingsAreHidden() {
    assertThat(NOTEBOOK.complete("sc.sc()."))
        .contains("sc.sc().longAccumulator(")
        .noneMatch(name -> name.contains("$") || name.startsWith("sc.sc().logInfo"));
  }

  @ParameterizedTest
  @Rows(
      """
      spark.range( ⇒ Dataset<Long> SparkSession.range(long start, long end)
      dbutils.fs.cp("a", "b ⇒ cp(String from, String to, boolean recurse)
      dbutils.fs.ls("pets ⇒ ls(String dir)
      displayHTML ⇒ displayHTML(String html)
      dbutils.jobs.taskValues.set( ⇒ Sets a value that JSON can hold
      pets ⇒ pets: Dataset<Row> = [name: string, legs: int]
      %sql ⇒ runs Spark SQL
      """)
  void inspection(String typed, String wanted) {
    assertThat(NOTEBOOK.inspect(typed)).contains(wanted);
  }
}
