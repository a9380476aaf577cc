package dev.kiln.workspace;

import static dev.kiln.workspace.SparkNotebook.write;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kiln.kernel.testing.Outcome;
import dev.kiln.kernel.testing.Rows;
import dev.kiln.kernel.testing.TestNotebook;
import java.io.IOException;
import java.lang.ref.Reference;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;

/** {@code %run} and {@code dbutils.notebook.run}. */
class ChildNotebooksTest {
  @RegisterExtension static final SparkNotebook NOTEBOOK = new SparkNotebook();

  @BeforeAll
  static void writeNotebooks() throws IOException {
    write(
        "lib/shared",
        "%run ./inner",
        "dbutils.widgets.text(\"unit\", \"m\"); var unit = dbutils.widgets.get(\"unit\");");
    Files.writeString(
        Path.of("lib/inner.SQL"),
        "\ufeff-- Databricks notebook source\r\nCREATE OR REPLACE TEMP VIEW inner_view AS SELECT 3 n\r\n");
    write("lib/ping", "%run ./pong");
    write("lib/pong", "dbutils.notebook.run(\"./ping\", 0);");
    write("lib/broken", "1", "int a = 0;\n1 / a");
    write("lib/slow", "System.out.println(\"spinning\"); while (true) {}");
    NOTEBOOK.run("import java.util.concurrent.*;\nvar pool = Executors.newFixedThreadPool(2);");
    NOTEBOOK.run(
        "Future<String> start(String name, int seconds, String n) { return pool.submit(() -> dbutils.notebook.run(name, seconds, Map.of(\"n\", n))); }");
  }

  @AfterAll
  static void endThePool() {
    NOTEBOOK.run("pool.shutdown();");
  }

  @Test
  void runSharesDefinitionsAndSetsWidgets() {
    NOTEBOOK.run("%run ./lib/shared $unit=\"k m\"");
    assertThat(NOTEBOOK.value("unit + spark.table(\"inner_view\").first().get(0)"))
        .isEqualTo("k m3");
    NOTEBOOK.run("%run lib/shared.java");
    assertThat(NOTEBOOK.value("unit")).isEqualTo("m");
  }

  @Test
  void aChildSharesOnlyGlobalViews() throws Exception {
    write(
        "lib/step",
        "int mine = Integer.parseInt(dbutils.widgets.get(\"n\")); record Box(int n) {}",
        "%sql CREATE TEMP VIEW own AS SELECT 1; SELECT n FROM global_temp.handed",
        "dbutils.notebook.exit(sc.parallelize(List.of(_sqldf.first().getInt(0))).map(n -> new Box(n * mine)).first() + \"\");",
        "nope");
    NOTEBOOK.run("%sql CREATE GLOBAL TEMP VIEW handed AS SELECT 6 n");
    assertThat(
            NOTEBOOK.value(
                """
    int mine = 1; record Box(String s) {}
    var results = Stream.of("7", "8").parallel().map(n -> dbutils.notebook.run("lib/step", 0, Map.of("n", n))).toList();
    results + " " + mine + new Box("a") + spark.catalog().tableExists("own")"""))
        .isEqualTo("[Box[n=42], Box[n=48]] 1Box[s=a]false");
  }

  @ParameterizedTest
  @Rows(
      """
      %run ./lib/ping ⇒ ping.java → pong.java → ping.java
      %run ./lib/absent ⇒ Notebook not found:\s
      %run ./lib/broken ⇒ at broken cell 2 line 2: 1 / a
      dbutils.notebook.run("lib/broken", 0) ⇒ WorkflowException: broken cell 2 failed: ArithmeticException
      dbutils.notebook.run("lib/slow", 2) ⇒ timed out after 2 s
      """)
  void failures(String cell, String wanted) {
    assertThat(NOTEBOOK.error(cell)).contains(wanted);
  }

  @Test
  void childrenRunAtOnceAndEachNotebookKeepsItsOwn() throws Exception {
    // Neither child can end before the other and the parent have come as far.
    String meet =
        "((java.util.concurrent.CyclicBarrier) System.getProperties().get(\"meeting\")).await();";
    String report =
        "dbutils.widgets.get(\"n\") + _sqldf.first().get(0) + spark.table(\"named\").first().get(0) + (SparkSession.builder().getOrCreate() == spark)";
    String prepare = "%sql CREATE OR REPLACE TEMP VIEW named AS SELECT '${n}'; SELECT * FROM named";
    write(
        "meets",
        prepare,
        meet + "var seen = " + report + ";" + meet,
        "dbutils.notebook.exit(seen);");
    NOTEBOOK.run(
        "dbutils.widgets.text(\"n\", \"P\"); System.getProperties().put(\"meeting\", new CyclicBarrier(3));");
    NOTEBOOK.run(prepare);
    NOTEBOOK.run("var a = start(\"meets\", 60, \"A\"); var b = start(\"meets\", 60, \"B\");");
    assertThat(
            NOTEBOOK.value(
                meet
                    + "var own = "
                    + report
                    + ";"
                    + meet
                    + "System.getProperties().remove(\"meeting\"); List.of(a.get(), b.get(), own)"))
        .isEqualTo("[AAAtrue, BBBtrue, PPPtrue]");
  }

  @Test
  void aTimeOutStopsOnlyItsOwnChildAndJobs() throws Exception {
    write("endless", "sc.parallelize(List.of(1), 1).foreach(n -> { while (true) {} });");
    write(
        "patient",
        "dbutils.notebook.exit(\"\" + sc.parallelize(List.of(1), 1).map(n -> IntStream.range(0, 2).parallel().map(i -> { while (!new File(\"timed-out\").exists()) {} return 2; }).sum()).first());");
    assertThat(
            NOTEBOOK.value(
                """
    var patient = start("patient", 0, "");
    String problem = "";
    try { start("endless", 4, "").get(); } catch (ExecutionException e) { problem = e.getCause().getMessage(); }
    new File("timed-out").createNewFile();
    List.of(problem, patient.get(), sc.parallelize(List.of(1, 2), 2).count())"""))
        .isEqualTo("[endless timed out after 4 s, in endless cell 1, 4, 2]");
  }

  @ParameterizedTest
  @Rows(
      """
    dbutils.notebook.run("tidy", 0, Map.of("n", "0")) ⇒ 1
    for (var each : IntStream.range(0, 9).mapToObj(n -> start("tidy", 0, "" + n)).toList()) each.get(); ⇒ 2
    Stream.of("0", "1").parallel().forEach(n -> { while (true) try { dbutils.notebook.run("tidy", 0, Map.of("n", n)); } catch (Exception e) {} }); ⇒ 2
    dbutils.notebook.run("outer", 0) ⇒ 1
    """)
  void anInterruptStopsAllChildrenAndLetsThemCleanUp(String cell, int running) throws Exception {
    write(
        "tidy",
        "try { System.out.println(\"began\"); Thread.sleep(600_000); } finally { Thread.sleep(500); System.out.println(\"tidied\"); }",
        "System.out.println(\"went on\");");
    write("outer", "dbutils.notebook.run(\"tidy\", 0);");
    Outcome outcome = NOTEBOOK.attempt(cell, soFar -> soFar.stdout().lines().count() == running);
    assertThat(outcome.error()).startsWith("Interrupted: The cell was stopped.");
    assertThat(outcome.stdout()).isEqualTo("began\n".repeat(running) + "tidied\n".repeat(running));
    assertThat(
            NOTEBOOK.value(
                "start(\"lib/inner\", 0, \"\").get() + start(\"lib/inner\", 0, \"\").get()"))
        .isEqualTo("");
  }

  @Test
  void anInterruptEmptiesTheQueueOfAPoolFromAnEarlierCell() throws Exception {
    write("queued", "System.out.println(\"began\"); Thread.sleep(600_000);");
    NOTEBOOK.run("var single = Executors.newSingleThreadExecutor(); single.submit(() -> 0).get();");
    Outcome outcome =
        NOTEBOOK.interrupt(
            "for (int i = 0; i < 5; i++) single.submit(() -> dbutils.notebook.run(\"queued\", 0)); single.submit(() -> 0).get();",
            "began");
    assertThat(outcome.stdout()).isEqualTo("began\n");
    assertThat(NOTEBOOK.value("single.shutdown(); single.awaitTermination(30, TimeUnit.SECONDS)"))
        .isEqualTo("true");
  }

  @Test
  void aChildsOwnDeadlineDoesNotCutTheCleanupThatAnInterruptBegan() throws Exception {
    write(
        "late",
        "try { System.out.println(\"began\"); Thread.sleep(600_000); } finally { Thread.sleep(4000); System.out.println(\"tidied\"); }");
    assertThat(NOTEBOOK.interrupt("dbutils.notebook.run(\"late\", 4);", "began").stdout())
        .isEqualTo("began\ntidied\n");
  }

  @Test
  void aChildThatStopsSparkLeavesItToTheOthers() throws Exception {
    write(
        "program",
        "try (var own = SparkSession.builder().getOrCreate()) { own.range(1).count(); }",
        "sc.stop();");
    assertThat(
            NOTEBOOK.value(
                "var before = sc.sc(); dbutils.notebook.run(\"program\", 0); before.isStopped()"))
        .isEqualTo("false");
  }

  @Test
  void cleanupCanRunAChild() throws Exception {
    write("teardown", "Thread.sleep(300);", "System.out.println(\"torn down\");");
    assertThat(
            NOTEBOOK
                .interrupt(
                    "try { dbutils.notebook.run(\"lib/slow\", 0); } finally { dbutils.notebook.run(\"teardown\", 0); }",
                    "spinning")
                .stdout())
        .isEqualTo("spinning\ntorn down\n");
  }

  @Test
  void aFinishedChildsClassesCanBeCollected() throws Exception {
    write(
        "brief",
        "record Mine() {} var mine = new Mine(); int read() { return mine.hashCode(); } spark.range(2).count();",
        "System.getProperties().put(\"watched\", new java.lang.ref.WeakReference<>(Mine.class));");
    NOTEBOOK.run("dbutils.notebook.run(\"brief\", 0);");
    awaitCollectionOfWatched();
  }

  @Test
  void itsVariablesCanEvenIfSparkHasLoadedItsClasses() throws Exception {
    write(
        "worker",
        "record Mine(int n) {} var big = new byte[9]; sc.parallelize(List.of(1)).map(n -> new Mine(n + big.length)).collect();",
        "System.getProperties().put(\"watched\", new java.lang.ref.WeakReference<>(big));");
    NOTEBOOK.run("dbutils.notebook.run(\"worker\", 0);");
    awaitCollectionOfWatched();
  }

  @Test
  void codeThatOutlivesItsChildFailsByName() throws Exception {
    write(
        "leaver",
        "String word = \"a\"; System.getProperties().put(\"left\", (Supplier<String>) () -> word);");
    assertThat(
            NOTEBOOK.error(
                "dbutils.notebook.run(\"leaver\", 0); ((Supplier<?>) System.getProperties().remove(\"left\")).get()"))
        .contains("word belongs to a child notebook that has ended");
  }

  @Test
  void aGlobalViewOutlivesTheChildWhoseCodeItHolds() throws Exception {
    write(
        "giver",
        "var factors = List.of(7); spark.range(3).map((MapFunction<Long, Long>) n -> n * factors.get(0), Encoders.LONG()).createOrReplaceGlobalTempView(\"given\");");
    NOTEBOOK.run("dbutils.notebook.run(\"giver\", 0); System.gc();");
    assertThat(NOTEBOOK.sql("SELECT sum(value) FROM global_temp.given")).containsExactly("21");
  }

  private static void awaitCollectionOfWatched() throws Exception {
    Reference<?> watched = (Reference<?>) System.getProperties().remove("watched");
    TestNotebook.eventually(
        () -> {
          System.gc();
          return watched.refersTo(null);
        });
  }
}
