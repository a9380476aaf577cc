package dev.kiln.spark.delta.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kiln.spark.JobCounter;
import dev.kiln.spark.TestSession;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.delta.Snapshot;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@ExtendWith(TestSession.class)
class DeltaScansTest {
  @BeforeAll
  static void makeTable(@TempDir Path folder) {
    TestSession.sql(
        """
        CREATE TABLE skipped PARTITIONED BY (day) LOCATION 'file:%s' AS
        SELECT id, concat('n', id) AS name, named_struct('x', id * 2) AS s, if(id < 30, date_add(DATE'2020-01-01', int(id / 20)), NULL) AS day FROM range(0, 40, 1, 4)"""
            .formatted(folder));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      true                              | 4 | 40
      id = 15                           | 1 | 1
      id > 100                          | 0 | 0
      id < 3 OR s.x > 70                | 2 | 7
      name LIKE 'n2_' AND id > 9        | 3 | 10
      day = '2020-01-01'                | 2 | 20
      day IS NULL AND id <> 31          | 1 | 9
      dayofmonth(day) = 2 OR id = 0     | 4 | 11
      """)
  void filesAreChosenAsDeltaWouldAndWithoutAJob(String condition, int files, long rows) {
    Dataset<Row> query = TestSession.SPARK.table("skipped").where(condition);
    assertThat(JobCounter.jobsOf(() -> assertThat(query.inputFiles()).hasSize(files))).isZero();
    assertThat(query.count()).isEqualTo(rows);
  }

  @Test
  void eachQuerySeesTheNewestCommitOrTheOneThatItNames(@TempDir Path folder) {
    String table = "delta.`file:" + folder + "`";
    TestSession.sql("CREATE TABLE " + table + " AS SELECT 1 AS n");
    Dataset<Row> earlier = TestSession.SPARK.table(table);
    assertThat(earlier.count()).isEqualTo(1);
    TestSession.sql("INSERT INTO " + table + " VALUES (2)");
    assertThat(earlier.count()).isEqualTo(2);
    assertThat(TestSession.column("SELECT n FROM " + table + " VERSION AS OF 0"))
        .containsExactly("1");
  }

  @Test
  void theChecksumOfADeletedCommitIsNotBelieved(@TempDir Path folder) throws IOException {
    String table = "delta.`file:" + folder + "`";
    TestSession.sql(
        "CREATE TABLE " + table + " AS SELECT 1 AS n; INSERT INTO " + table + " VALUES (2)");
    Files.writeString(
        folder.resolve("_delta_log/00000000000000000001.json"),
        "{\"commitInfo\":{\"timestamp\":1,\"operation\":\"WRITE\",\"operationParameters\":{}}}\n");
    Files.deleteIfExists(folder.resolve("_delta_log/.00000000000000000001.json.crc"));
    DeltaLog.clearCache();
    assertThat(TestSession.column("SELECT n FROM " + table)).containsExactly("1");
  }

  @Test
  void aShortLogIsReplayedWithoutAShuffle() {
    Snapshot snapshot =
        DeltaLog.forTable(TestSession.SPARK, new TableIdentifier("skipped"))
            .unsafeVolatileSnapshot();
    assertThat(snapshot.stateReconstruction().queryExecution().executedPlan().toString())
        .doesNotContain("Exchange");
    assertThat(snapshot.allFiles().count()).isEqualTo(4);
  }
}
