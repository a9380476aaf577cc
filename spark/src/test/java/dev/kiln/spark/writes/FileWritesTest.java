package dev.kiln.spark.writes;

import static dev.kiln.spark.TestSession.HOME;
import static dev.kiln.spark.TestSession.SPARK;
import static dev.kiln.spark.TestSession.column;
import static dev.kiln.spark.TestSession.sql;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.IntConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.api.java.function.MapFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FileWritesTest {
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
