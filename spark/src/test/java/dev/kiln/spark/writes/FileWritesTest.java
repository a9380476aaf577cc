package dev.kiln.spark.writes;

import static dev.kiln.spark.TestSession.HOME;
import static dev.kiln.spark.TestSession.SPARK;
import static dev.kiln.spark.TestSession.column;
import static dev.kiln.spark.TestSession.sql;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kiln.home.FileLocks;
import dev.kiln.spark.TestSession;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.api.java.function.MapFunction;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(TestSession.class)
class FileWritesTest {
  private static final Semaphore STARTED = new Semaphore(0);
  private static final Semaphore GATE = new Semaphore(0);

  @ParameterizedTest
  @ValueSource(
      strings = {
        "overwrite overwrite overwrite",
        "overwrite append append",
        "ignore ignore ignore",
        "error error error"
      })
  void writesAtOnceLeaveWhatSomeOrderOfThemWould(String modes) throws Exception {
    String folder = "/raced/" + modes.replace(' ', '-');
    List<String> each = List.of(modes.split(" "));
    List<Boolean> succeeded =
        atOnce(
            each.size(), writer -> slowRows(writer).write().mode(each.get(writer)).parquet(folder));

    Map<Long, Long> rowsByWriter =
        SPARK.read().parquet(folder).as(Encoders.LONG()).collectAsList().stream()
            .collect(Collectors.groupingBy(n -> n, Collectors.counting()));
    assertThat(rowsByWriter.values()).containsOnly(10L);
    if (each.contains("append")) {
      assertThat(rowsByWriter).containsKey(0L);
    } else {
      assertThat(rowsByWriter).hasSize(1);
    }
    assertThat(succeeded).filteredOn(ok -> ok).hasSize(each.contains("error") ? 1 : 3);
  }

  @ParameterizedTest
  @CsvSource({"overwrite, 10", "append, 30"})
  void savesOfOneTableAtOnceTakeTurns(String mode, long rows) throws Exception {
    assertThat(
            atOnce(
                3,
                writer ->
                    slowRows(writer)
                        .repartition(2)
                        .write()
                        .format("parquet")
                        .mode(mode)
                        .saveAsTable("saved_" + mode)))
        .containsOnly(true);
    assertThat(SPARK.table("saved_" + mode).count()).isEqualTo(rows);
  }

  @Test
  void aFailedOverwriteLeavesTheOldRows() {
    SPARK.range(3).write().format("parquet").saveAsTable("kept");
    Dataset<Row> failing = SPARK.range(3).selectExpr("CAST(raise_error('boom') AS BIGINT) id");
    assertThatThrownBy(() -> failing.write().mode("overwrite").insertInto("kept"))
        .hasMessageContaining("boom");
    assertThatThrownBy(
            () -> failing.write().format("parquet").mode("overwrite").saveAsTable("kept"))
        .hasMessageContaining("boom");
    assertThat(column("SELECT id FROM kept")).containsExactly("0", "1", "2");
    assertThat(SPARK.sql("SHOW TABLES LIKE 'kiln*'").count()).isZero();
  }

  @Test
  void aFailedFirstWriteLeavesNoFolder() {
    assertThatThrownBy(
            () -> SPARK.range(1).selectExpr("string(raise_error('boom'))").write().text("/never"))
        .hasMessageContaining("boom");
    assertThat(HOME.dbfs().resolve("never")).doesNotExist();
  }

  @Test
  void aFolderCanBeOverwrittenFromItself() {
    SPARK.range(3).write().json("/itself");
    SPARK.read().json("/itself").where("id > 0").write().mode("overwrite").json("/itself");
    assertThat(column("SELECT id FROM json.`/itself`")).containsExactly("1", "2");
    assertThat(HOME.dbfs().resolve("itself").toFile().list())
        .contains("_SUCCESS")
        .allMatch(name -> name.matches("_SUCCESS|part-.*"));
  }

  @Test
  void whatADeadJobOfSparksOwnLeftIsNotCommitted() throws IOException {
    Path task =
        Files.createDirectories(HOME.dbfs().resolve("stale/_temporary/0/task_1_0000_m_000000"));
    Files.writeString(task.resolve("part-0.json"), "{\"id\": 9}");
    SPARK.range(1).write().mode("append").json("/stale");
    assertThat(column("SELECT id FROM json.`/stale`")).containsExactly("0");
  }

  @Test
  void partitionsKeepOddValuesAndTheirOwnLocations() {
    sql(
        """
        CREATE TABLE odd (n INT, p STRING) USING csv PARTITIONED BY (p);
        ALTER TABLE odd ADD PARTITION (p = 'far') LOCATION '/far away';
        INSERT INTO odd VALUES (1, 'far'), (2, 'a:b/c %20=é'), (3, NULL);
        INSERT OVERWRITE odd PARTITION (p = 'far') VALUES (4)""");
    assertThat(column("SELECT concat(n, ifnull(p, '-')) FROM odd"))
        .containsExactly("2a:b/c %20=é", "3-", "4far");
    assertThat(column("SELECT * FROM csv.`/far away`")).containsExactly("4");
  }

  @Test
  void aCommitterThatWouldBePassedOverIsRefused() {
    assertThatThrownBy(
            () ->
                SPARK
                    .range(1)
                    .write()
                    .option("parquet.summary.metadata.level", "ALL")
                    .parquet("/summarized"))
        .hasMessageContaining("spark.sql.sources.commitProtocolClass");
  }

  @Test
  void anExternalTableCanBeOverwrittenAgain() {
    for (long rows = 1; rows <= 2; rows++) {
      SPARK
          .range(rows)
          .write()
          .format("parquet")
          .mode("overwrite")
          .option("path", "/external")
          .saveAsTable("outside");
      assertThat(SPARK.table("outside").count()).isEqualTo(rows);
    }
  }

  @Test
  void aPartitionThatCantBeStoredChangesNothing() {
    sql(
        "CREATE TABLE refusing (n INT, p STRING) USING json PARTITIONED BY (p); INSERT INTO refusing VALUES (1, 'a')");
    assertThatThrownBy(() -> sql("INSERT OVERWRITE refusing VALUES (2, repeat('x', 300))"))
        .hasMessageContaining("p=xxx");
    assertThatThrownBy(
            () ->
                SPARK
                    .sql("SELECT 1 n, repeat('x', 300) p")
                    .write()
                    .partitionBy("p")
                    .json(HOME.run().resolve("long").toUri().toString()))
        .hasMessageContaining("255 bytes");
    assertThatThrownBy(() -> sql("INSERT INTO refusing VALUES (3, 'b'), (4, 'b ')"))
        .isInstanceOf(AnalysisException.class);
    sql("INSERT INTO refusing VALUES (5, 'a')");
    assertThat(column("SELECT n FROM refusing")).containsExactly("1", "5");
  }

  @ParameterizedTest
  @ValueSource(strings = {"DROP TABLE busy", "ALTER TABLE busy RENAME TO idle"})
  @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void aTableCanBeDroppedOrRenamedDuringAWrite(String command) throws Exception {
    sql("CREATE TABLE busy (value BIGINT) USING parquet");
    CompletableFuture<Void> write = startHeldWrite(writer -> writer.insertInto("busy"));
    Thread other = waitingForLock(() -> sql(command));
    GATE.release();
    write.join();
    other.join();
    assertThat(SPARK.catalog().tableExists("busy")).isFalse();
    assertThat(HOME.dbfs().resolve("user/hive/warehouse/busy")).doesNotExist();
  }

  @Test
  @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void aWriteThatIsInterruptedWhileItWaitsNeverHappens() throws Exception {
    CompletableFuture<Void> write =
        startHeldWrite(writer -> writer.mode("append").json("/awaited"));
    Thread other =
        waitingForLock(
            () -> SPARK.range(50).repartition(2).write().mode("overwrite").json("/awaited"));
    other.interrupt();
    other.join();
    GATE.release();
    write.join();
    SPARK.range(1).write().mode("append").json("/awaited");
    assertThat(SPARK.read().json("/awaited").count()).isEqualTo(2);
  }

  @Test
  void twoRenamesToOneNameMixNoRows() throws Exception {
    sql("CREATE TABLE one USING json AS SELECT 1 n; CREATE TABLE two USING json AS SELECT 2 n");
    List<String> names = List.of("one", "two");
    List<Boolean> renamed =
        atOnce(
            2,
            each -> SPARK.newSession().sql("ALTER TABLE " + names.get(each) + " RENAME TO wanted"));
    assertThat(renamed).containsExactlyInAnyOrder(true, false);
    assertThat(column("SELECT * FROM wanted"))
        .containsExactly(String.valueOf(renamed.indexOf(true) + 1));
    assertThat(SPARK.table(names.get(renamed.indexOf(false))).count()).isEqualTo(1);
  }

  /** Returns once the write has its lock. It ends when the gate is released. */
  private static CompletableFuture<Void> startHeldWrite(Consumer<DataFrameWriter<Long>> save)
      throws InterruptedException {
    Dataset<Long> row =
        SPARK
            .range(0, 1, 1, 1)
            .map(
                (MapFunction<Long, Long>)
                    n -> {
                      STARTED.release();
                      GATE.acquire();
                      return n;
                    },
                Encoders.LONG());
    CompletableFuture<Void> write = CompletableFuture.runAsync(() -> save.accept(row.write()));
    STARTED.acquire();
    return write;
  }

  private static Thread waitingForLock(Runnable command) throws InterruptedException {
    Thread thread = new Thread(new FutureTask<>(command, true));
    thread.start();
    while (Arrays.stream(thread.getStackTrace())
        .noneMatch(frame -> frame.getClassName().equals(FileLocks.class.getName()))) {
      Thread.sleep(10);
    }
    return thread;
  }

  private static Dataset<Long> slowRows(long writer) {
    return SPARK
        .range(0, 10, 1, 1)
        .map(
            (MapFunction<Long, Long>)
                n -> {
                  Thread.sleep(20);
                  return writer;
                },
            Encoders.LONG());
  }

  /** Whether each writer succeeded. */
  private static List<Boolean> atOnce(int writers, IntConsumer write) throws Exception {
    ExecutorService pool = Executors.newFixedThreadPool(writers);
    try {
      List<CompletableFuture<Boolean>> runs =
          IntStream.range(0, writers)
              .mapToObj(
                  writer ->
                      CompletableFuture.runAsync(() -> write.accept(writer), pool)
                          .handle((done, failure) -> failure == null))
              .toList();
      return runs.stream().map(CompletableFuture::join).toList();
    } finally {
      pool.shutdown();
    }
  }
}
