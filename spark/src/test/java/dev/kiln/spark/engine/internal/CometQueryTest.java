package dev.kiln.spark.engine.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kiln.spark.TestSession;
import dev.kiln.spark.engine.Comet;
import java.nio.file.Path;
import java.util.List;
import org.apache.comet.CometExecIterator;
import org.apache.iceberg.spark.SparkCatalog;
import org.apache.spark.SparkEnv;
import org.apache.spark.memory.MemoryMode;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(TestSession.class)
class CometQueryTest {
  @BeforeAll
  static void makeTable(@TempDir Path folder) {
    TestSession.sql(
        """
        CREATE TABLE on_comet PARTITIONED BY (part) LOCATION 'FOLDER' AS SELECT *, date_add(DATE'2000-01-01', int(n)) AS day
        FROM VALUES (1L, 'a b%20/#?é', 0.002D), (2L, NULL, 2E23D), (9223372036854775807L, 'x', -0.0D) AS t(big, part, ratio), VALUES (0), (200000000) AS u(n)"""
            .replace("FOLDER", "file:" + folder));
  }

  @AfterEach
  void resetSettings() {
    Engine.resetAll();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      true  | SELECT part, max(big), year(min(day)) IS NULL FROM on_comet WHERE part IS DISTINCT FROM 'x' AND n = 0 GROUP BY part
      true  | SELECT string(ratio), format_number(count(*), 2) FROM on_comet GROUP BY ratio
      true  | SELECT sha1(part), string(ratio) FROM (SELECT * FROM on_comet ORDER BY big, n) AS t
      false | SELECT year(day), count(*) FROM on_comet GROUP BY 1
      false | SELECT sum(big) FROM on_comet
      false | SELECT n, first(part) FROM on_comet GROUP BY n
      true  | SELECT count(DISTINCT n), count(DISTINCT part), max(big) FROM on_comet
      false | SELECT sum(ratio) OVER (ORDER BY n, big ROWS 1 PRECEDING) FROM on_comet
      false | SELECT max(1 / (big - 2)) FROM on_comet
      false | SELECT sha1(part), count(*) FROM on_comet GROUP BY 1
      false | SELECT _metadata.file_path, count(*) FROM on_comet GROUP BY 1
      false | SELECT rand(1) + max(n) FROM on_comet
      """)
  void aDeltaTableGivesSparksRowsOrError(boolean onComet, String query) {
    assertSame(onComet, query);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"'delta.enableDeletionVectors' = true", "'delta.columnMapping.mode' = 'name'"})
  void aDeltaTableWithAReaderFeatureStaysOnSpark(String property, @TempDir Path folder) {
    String table = "delta.`file:" + folder + "`";
    TestSession.sql(
        "CREATE TABLE %s TBLPROPERTIES (%s) AS SELECT * FROM range(0, 5, 1, 1); DELETE FROM %1$s WHERE id = 4"
            .formatted(table, property));
    assertThat(assertSame(false, "SELECT sum(id) FROM " + table)).containsExactly("[6]");
  }

  @Test
  void aFileInTheJulianCalendarStaysOnSpark(@TempDir Path folder) {
    SparkSession legacy = TestSession.SPARK.newSession();
    legacy.conf().set("spark.sql.parquet.datetimeRebaseModeInWrite", "LEGACY");
    legacy.sql("SELECT DATE'1001-01-01' AS day, 7 AS n").write().parquet("file:" + folder + "/t");
    assertThat(assertSame(false, "SELECT max(day) FROM parquet.`file:" + folder + "/t`"))
        .containsExactly("[1001-01-01]");
    assertSame(true, "SELECT max(n) FROM parquet.`file:" + folder + "/t`");
    assertSame(
        false,
        "SELECT DATE'2000-01-01', n FROM on_comet UNION SELECT * FROM parquet.`file:"
            + folder
            + "/t`");
  }

  @Test
  void textThatIsNotUtf8KeepsItsBytes(@TempDir Path folder) {
    TestSession.SPARK
        .sql("SELECT string(b) AS s FROM VALUES (X'FF'), (X'FE') AS t(b)")
        .write()
        .parquet("file:" + folder + "/t");
    assertThat(
            assertSame(
                false, "SELECT hex(s), count(*) FROM parquet.`file:" + folder + "/t` GROUP BY s"))
        .containsExactly("[FE,1]", "[FF,1]");
  }

  @Test
  void aQueryForCometCanBeWrittenAndCached(@TempDir Path folder) {
    Dataset<Row> counts =
        Engine.COMET.session.sql("SELECT n, count(*) AS rows FROM on_comet GROUP BY n");
    counts.write().save("file:" + folder);
    assertThat(TestSession.column("SELECT rows FROM delta.`file:" + folder + "`"))
        .containsExactly("3", "3");
    assertThat(counts.cache().agg(functions.sum("rows")).first().getLong(0)).isEqualTo(6);
    counts.unpersist();
  }

  /** Each row has 50,000 matches, and a join that visited them all would take minutes. */
  @ParameterizedTest
  @ValueSource(strings = {"b.odd = a.odd", "b.odd = a.odd AND b.id <> a.id"})
  void existsStopsAtTheFirstMatch(String condition, @TempDir Path folder) {
    TestSession.SPARK
        .sql("SELECT id, id % 2 AS odd FROM range(100000)")
        .write()
        .parquet("file:" + folder + "/t");
    Engine.Outcome outcome =
        Engine.COMET.run(
            "SELECT count(*) FROM parquet.`file:%s/t` a WHERE EXISTS (SELECT 1 FROM parquet.`file:%1$s/t` b WHERE %s)"
                .formatted(folder, condition));
    assertThat(outcome.answer()).containsExactly("[100000]");
    assertThat(outcome.ranOnComet()).isTrue();
  }

  @Test
  void aViewKeepsItsOwnTimeZone() {
    SparkSession west = TestSession.SPARK.newSession();
    west.conf().set("spark.sql.session.timeZone", "America/New_York");
    west.sql(
        "CREATE VIEW in_new_york AS SELECT hour(timestamp(day)) AS h FROM on_comet WHERE n = 0");
    assertSame(false, "SELECT h, count(*) FROM in_new_york GROUP BY h");
  }

  @Test
  void aSubqueryThatPrunesPartitionsIsLeftAlone() {
    SparkSession session = TestSession.SPARK.newSession();
    session.conf().set(Comet.MIN_INPUT, "0");
    session.conf().set("spark.sql.autoBroadcastJoinThreshold", "-1");
    session.conf().set("spark.sql.optimizer.dynamicPartitionPruning.reuseBroadcastOnly", "false");
    session.conf().set("spark.sql.optimizer.dynamicPartitionPruning.fallbackFilterRatio", "1000");
    session.conf().set("spark.sql.optimizer.dynamicPartitionPruning.useStats", "false");
    Dataset<Row> pruned =
        session.sql("SELECT count(*) FROM on_comet a JOIN on_comet b USING (part) WHERE b.big = 1");
    assertThat(pruned.queryExecution().optimizedPlan().toString()).contains("dynamicpruning");
    assertThat(pruned.toLocalIterator().next().getLong(0)).isEqualTo(4);
  }

  @Test
  void anIcebergTableRunsOnCometWhileItsFilesAreItsRows(@TempDir Path folder) {
    for (Engine engine : Engine.values()) {
      engine.session.conf().set("spark.sql.catalog.ice", SparkCatalog.class.getName());
      engine.session.conf().set("spark.sql.catalog.ice.type", "hadoop");
      engine.session.conf().set("spark.sql.catalog.ice.cache-enabled", "false");
      engine.session.conf().set("spark.sql.catalog.ice.warehouse", "file:" + folder);
    }
    SparkSession session = Engine.SPARK.session;
    SparkSession.setActiveSession(session);
    session.sql(
        "CREATE TABLE ice.db.t USING iceberg PARTITIONED BY (odd) TBLPROPERTIES ('write.delete.mode' = 'merge-on-read') AS SELECT id, id % 2 AS odd, id AS `a b` FROM range(0, 6, 1, 1)");
    String total = "SELECT sum(id) FROM ice.db.t WHERE odd = ";
    assertThat(assertSame(true, total + 1)).containsExactly("[9]");
    assertThat(assertSame(false, "SELECT sum(`a b`) FROM ice.db.t")).containsExactly("[15]");
    session.sql("DELETE FROM ice.db.t WHERE id = 3");
    assertThat(assertSame(false, total + 1)).containsExactly("[6]");
    session.sql("ALTER TABLE ice.db.t RENAME COLUMN id TO n");
    assertThat(assertSame(false, total.replace("id", "n") + 0)).containsExactly("[6]");
  }

  /** Spark rounds a double's shortest text, and not its binary value. */
  @Test
  void doublesRoundToDecimalsAsOnSpark(@TempDir Path folder) {
    TestSession.SPARK
        .sql(
            "SELECT (id - 50000) / 200 AS tie, id / 7E-6 AS large, (2 * id + 1) / 2E6 AS small FROM range(100000)")
        .write()
        .parquet("file:" + folder + "/t");
    assertSame(
        true,
        "SELECT sum(cast(tie AS DECIMAL(9, 2)) * (1 + abs(cast(tie AS DECIMAL(3, 0))))), sum(cast(large AS DECIMAL(22, 6))), sum(cast(small AS DECIMAL(14, 6))) FROM parquet.`file:"
            + folder
            + "/t`");
  }

  @Test
  void aSmallTableStaysOnSparkByDefault() {
    assertThat(
            TestSession.SPARK.sql("SELECT max(big) FROM on_comet").queryExecution().executedPlan())
        .isNotInstanceOf(CometQuery.class);
  }

  /** Spark's operators must stay on the heap, and Comet must count what it takes. */
  @Test
  void onlyCometUsesMemoryBesideTheHeap() {
    assertThat(SparkEnv.get().memoryManager().tungstenMemoryMode()).isEqualTo(MemoryMode.ON_HEAP);
    assertThat(CometExecIterator.getMemoryConfig(SparkEnv.get().conf()).memoryLimit())
        .isBetween(1L, Runtime.getRuntime().maxMemory() / 3);
  }

  private static List<String> assertSame(boolean onComet, String query) {
    Engine.Outcome outcome = Engine.COMET.run(query);
    assertThat(outcome.answer()).isEqualTo(Engine.SPARK.run(query).answer());
    assertThat(outcome.ranOnComet()).isEqualTo(onComet);
    if (onComet) {
      assertThat(outcome.query().queryExecution().executedPlan().toString())
          .contains("CometNativeScan");
    }
    return outcome.answer();
  }
}
