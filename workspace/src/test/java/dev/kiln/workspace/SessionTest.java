package dev.kiln.workspace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kiln.kernel.testing.Outcome;
import dev.kiln.kernel.testing.Rows;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;

class SessionTest {
  @RegisterExtension static final SparkNotebook NOTEBOOK = new SparkNotebook();

  @ParameterizedTest
  @Rows(
      """
      SparkSession.builder().getOrCreate()
      SparkSession.builder().master("local[4]").appName("mine").enableHiveSupport().getOrCreate()
      SparkSession.builder().config("spark.sql.extensions", "io.delta.sql.DeltaSparkSessionExtension").getOrCreate()
      SparkSession.builder().config(new SparkConf().setMaster("local")).getOrCreate()
      SparkSession.active()
      """)
  void codeThatBuildsASessionGetsTheNotebooks(String builder) {
    assertThat(NOTEBOOK.value(builder + " == spark")).isEqualTo("true");
  }

  @Test
  void codeThatBuildsAContextGetsTheSameOneAndItsRuntimeSettings() {
    assertThat(NOTEBOOK.value("new JavaSparkContext(\"local\", \"mine\").sc() == sc.sc()"))
        .isEqualTo("true");
    assertThat(
            NOTEBOOK.value(
                "SparkSession.builder().config(\"spark.sql.maxPlanStringLength\", 9999).getOrCreate().conf().get(\"spark.sql.maxPlanStringLength\")"))
        .isEqualTo("9999");
  }

  @ParameterizedTest
  @Rows(
      """
      master("spark://127.0.0.1:7077")
      config("spark.executor.memory", "3g")
      config("spark.driver.memory", "3g")
      config("spark.sql.warehouse.dir", "/elsewhere")
      remote("sc://127.0.0.1:15002")
      config("hive.metastore.uris", "thrift://127.0.0.1:9083")
      withExtensions(extensions -> null)
      """)
  void aSettingThatCannotTakeEffectFails(String setting) {
    assertThat(NOTEBOOK.error("SparkSession.builder()." + setting + ".getOrCreate()"))
        .contains("spark-defaults.conf");
  }

  @Test
  void parallelismIsSizedToTheMachine() {
    assertThat(
            NOTEBOOK.value(
                "Integer.parseInt(spark.conf().get(\"spark.sql.sources.parallelPartitionDiscovery.parallelism\")) / Runtime.getRuntime().availableProcessors()"))
        .isEqualTo("4");
  }

  @Test
  void theReadyNamesCanBeAssigned() {
    assertThat(
            NOTEBOOK.value(
                "var usual = spark; var other = spark.newSession(); spark = other; _sqldf = dataFrame(\"n INT\"); spark = usual; _sqldf.sparkSession() == other"))
        .isEqualTo("true");
  }

  @Test
  void helpNamesEachMagic() {
    assertThat(NOTEBOOK.value("%help").lines().map(line -> line.replaceFirst(" .*", "")))
        .contains("%fs", "%sh", "%sql", "%md", "%maven", "%time", "%vars", "%trace", "%help");
  }

  @Test
  void timeRunsAnotherMagic() {
    assertThat(NOTEBOOK.run("%%time\n%sql SELECT 4").rows()).containsExactly("4");
  }

  @Test
  void cleanupCanUseSparkAndOutlastTheWaitForALibrary() {
    NOTEBOOK.run("long counted = 0;");
    Outcome outcome =
        NOTEBOOK.interrupt(
            """
    try { sc.parallelize(List.of(1)).foreach(n -> { System.out.println("go"); Thread.sleep(600_000); }); }
    finally { counted = sc.parallelize(List.of(1), 1).map(n -> { Thread.sleep(8500); return n; }).count(); }""",
            "go");
    assertThat(outcome.error()).startsWith("Interrupted: The cell was stopped.");
    assertThat(outcome.stderr()).contains("Interrupt again");
    assertThat(NOTEBOOK.value("counted")).isEqualTo("1");
  }

  @ParameterizedTest
  @Rows(
      """
      spark.range(1L << 50).selectExpr("max(hash(id))").show()
      sc.parallelize(List.of(1, 2)).foreach(n -> Thread.sleep(600_000))
      """)
  void aJobThatStartsAfterTheInterruptDoesNotHoldUpCleanup(String job) {
    NOTEBOOK.run("long tidied = 0;");
    String cell =
        "try { System.out.println(\"go\"); java.util.concurrent.locks.LockSupport.park(); "
            + job
            + "; } finally { tidied = spark.range(4).count(); }";
    assertThat(NOTEBOOK.interrupt(cell, "go").error()).startsWith("Interrupted");
    assertThat(NOTEBOOK.value("tidied")).isEqualTo("4");
  }

  @Test
  void aJobClearsHadoopsPrivateFieldUpdatingResource() {
    NOTEBOOK.run("sc.hadoopConfiguration().set(\"a.b\", \"c\");");
    String origins = "sc.hadoopConfiguration().getPropertySources(\"a.b\") != null";
    assertThat(NOTEBOOK.value(origins)).isEqualTo("true");
    assertThat(NOTEBOOK.value("sc.parallelize(List.of(1)).count(); " + origins)).isEqualTo("false");
  }
}
