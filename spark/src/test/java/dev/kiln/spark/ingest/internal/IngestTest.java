package dev.kiln.spark.ingest.internal;

import static dev.kiln.spark.TestSession.HOME;
import static dev.kiln.spark.TestSession.SPARK;
import static dev.kiln.spark.TestSession.rows;
import static dev.kiln.spark.TestSession.sql;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kiln.spark.TestSession;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.stream.Stream;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(TestSession.class)
class IngestTest {
  /** The session's DBFS is one that can be killed, which checkpoints can't use. */
  private static final String LOCAL = "file:" + HOME.run() + "/stream-";

  private static void land(String name, String text) throws IOException {
    Path file = HOME.dbfs().resolve(name);
    Files.createDirectories(file.getParent());
    Files.writeString(file, text);
  }

  @Test
  void copyIntoLoadsEachFileOnceAndByName() throws IOException {
    String copy =
        "COPY INTO visits FROM '/visits' FILEFORMAT = CSV FORMAT_OPTIONS ('header' = 'true')";
    land("visits/day=1/a [1].csv", "id,zip\n1,01234\n");
    land("visits/day=2/b.csv", "\uFEFFZIP,id\r\n\r\n00007,2\r\n");
    sql("CREATE TABLE visits (id INT, zip STRING, day INT); CACHE TABLE visits");
    assertThat(Stream.of(1, 2).parallel().map(each -> rows(copy)).sorted())
        .containsExactly("[0,0,0]", "[2,2,0]");

    land("visits/day=3/c.csv", "id,zip\n3,x\nfour,y\n");
    assertThatThrownBy(() -> sql(copy))
        .hasStackTraceContaining("{\"id\":\"four\",\"_file_path\":\"dbfs:/visits/day=3/c.csv\"}");
    assertThat(rows("SELECT * FROM visits")).isEqualTo("[1,01234,1] [2,00007,2]");

    sql("UNCACHE TABLE visits; CREATE OR REPLACE TABLE visits (name STRING, id INT)");
    sql(
        "COPY INTO visits FROM (SELECT _metadata.file_name name, id::int + 1 id FROM '/visits') FILEFORMAT = CSV FILES = ('day=2/b.csv') FORMAT_OPTIONS ('header' = 'true')");
    assertThat(rows("SELECT * FROM visits")).isEqualTo("[b.csv,3]");
  }

  @Test
  void valuesArriveWholeOrNotAtAll() throws IOException {
    SPARK
        .sql("SELECT named_struct('t', TIMESTAMP_NTZ'2020-01-01 00:00:00.123456', 'n', 1) s")
        .write()
        .parquet("/typed/zip=01234");
    land("typed.json", "{\"v\":{\"a\":\"1\"},\"b\":\"aGk=\",\"d\":\"2020-01-02 junk\"}");
    sql(
        """
        CREATE TABLE typed (s STRUCT<n: BIGINT, t: TIMESTAMP_NTZ>, zip STRING, v VARIANT, b BINARY, d DATE, rest STRING);
        COPY INTO typed FROM '/typed' FILEFORMAT = PARQUET;
        COPY INTO typed FROM '/typed.json' FILEFORMAT = JSON FORMAT_OPTIONS ('rescuedDataColumn' = 'rest')""");
    assertThat(rows("SELECT s, zip, v:a, string(b), d, rest:d FROM typed"))
        .isEqualTo(
            "[[1,2020-01-01T00:00:00.123456],01234,null,null,null,null] [null,null,\"1\",hi,null,2020-01-02 junk]");
  }

  @Test
  void aStreamRescuesWhatDoesNotFitAndLearnsNewColumns() throws Exception {
    land(
        "events/1.json",
        "{\"n\":1,\"at\":{\"x\":1}}\n{\"n\":\"two\",\"at\":{\"x\":2,\"y\":3}}\nbroken\n");
    stream();
    land("events/2.json", "{\"n\":4,\"extra\":true}\n");
    // Spark's own source would pass over a file this old.
    Files.setLastModifiedTime(
        HOME.dbfs().resolve("events/2.json"), FileTime.fromMillis(1_000_000_000_000L));
    assertThatThrownBy(IngestTest::stream).hasMessageContaining("[extra]");
    stream();
    assertThat(
            rows(
                "SELECT n, at.x, extra, _rescued_data:n, _rescued_data:at, _rescued_data:_corrupt_record, file FROM json.`"
                    + LOCAL
                    + "out`"))
        .isEqualTo(
            "[1,1,null,null,null,null,1.json] [4,null,true,null,null,null,2.json]"
                + " [null,2,null,two,{\"x\":2,\"y\":3},null,1.json] [null,null,null,null,null,broken,1.json]");
  }

  @Test
  void anOptionThatKilnLacksFailsByName() {
    assertThatThrownBy(
            () ->
                SPARK
                    .readStream()
                    .format("cloudFiles")
                    .option("cloudFiles.useNotifications", true)
                    .load("/events"))
        .hasMessageContaining("useNotifications = true");
  }

  private static void stream() throws Exception {
    SPARK
        .readStream()
        .format("cloudFiles")
        .option("cloudFiles.format", "json")
        .option("cloudFiles.schemaLocation", LOCAL + "state")
        .option("cloudFiles.schemaHints", "n INT, at STRUCT<x: INT>")
        .load("/events")
        .selectExpr("*", "_metadata.file_name file")
        .writeStream()
        .format("json")
        .option("checkpointLocation", LOCAL + "state")
        .trigger(Trigger.AvailableNow())
        .start(LOCAL + "out")
        .awaitTermination();
  }
}
