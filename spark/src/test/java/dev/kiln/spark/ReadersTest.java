package dev.kiln.spark;

import static dev.kiln.spark.TestSession.HOME;
import static dev.kiln.spark.TestSession.SPARK;
import static dev.kiln.spark.TestSession.sql;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kiln.spark.options.internal.DatabricksOptions;
import java.sql.DriverManager;
import java.util.List;
import java.util.Properties;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@ExtendWith(TestSession.class)
class ReadersTest {
  @ParameterizedTest
  @CsvSource({
    "csv, badRecordsPath, /bad",
    "json, RESCUEDDATACOLUMN, _rescued",
    "csv, skipRows, 2",
    "csv, mergeSchema, true",
    "parquet, readerCaseSensitive, false",
    "text, cloudFiles.format, json"
  })
  void anOptionThatOnlyDatabricksHasIsRefusedByName(String format, String option, String value) {
    String named = "(?is).*has no option " + option + ".*";
    assertThatThrownBy(() -> SPARK.read().format(format).option(option, value).load("/any"))
        .hasMessageMatching(named);
    assertThatThrownBy(
            () ->
                SPARK
                    .readStream()
                    .schema("a STRING")
                    .format(format)
                    .option(option, value)
                    .load("/any"))
        .hasMessageMatching(named);
    for (String kind : List.of("TABLE", "TEMP VIEW")) {
      assertThatThrownBy(
              () ->
                  sql(
                      "CREATE %s refused (a STRING) USING %s OPTIONS (path '/any', `%s` '%s')"
                          .formatted(kind, format, option, value)))
          .hasMessageMatching(named);
    }
  }

  @Test
  void replaceWhereNeverReplacesAllOfPlainFiles() {
    SPARK.range(3).write().option("mergeSchema", true).csv("/replaced");
    DataFrameWriter<Long> writer =
        SPARK.range(1).write().format("csv").mode("overwrite").option("replaceWhere", "id = 0");
    assertThatThrownBy(() -> writer.saveAsTable("replaced")).hasMessageContaining("replaceWhere");
    assertThatThrownBy(() -> writer.save("/replaced")).hasMessageContaining("replaceWhere");
    assertThat(SPARK.read().option("skipRows", 0).csv("/replaced").count()).isEqualTo(3);
  }

  @Test
  void sqliteNumbersKeepAllTheirBits() throws Exception {
    String url = "jdbc:sqlite:" + HOME.run().resolve("numbers.db");
    try (var database = DriverManager.getConnection(url);
        var statement = database.createStatement()) {
      statement.execute("CREATE TABLE t (a INTEGER, b int, c TINYINT, d FLOAT, e REAL, f NUMERIC)");
      statement.execute(
          "INSERT INTO t VALUES (5000000000, -9223372036854775807, 70000, 0.1234567890123, 1e300, 5000000000.5)");
    }
    assertThat(SPARK.read().jdbc(url, "t", new Properties()).first().mkString(" "))
        .matches("5000000000 -9223372036854775807 70000 0.1234567890123 1.0E300 5000000000.50*");
  }

  @Test
  void optionsThatReachNoPlanAreRefusedToo() {
    sql("CREATE TABLE inserted (id BIGINT) USING parquet");
    DataFrameWriter<Long> writer = SPARK.range(1).write().option("replaceWhere", "id = 0");
    assertThatThrownBy(() -> DatabricksOptions.checkInsert(writer, "inserted"))
        .hasMessageContaining("replaceWhere");
    assertThatThrownBy(() -> DatabricksOptions.checked(SPARK.read().option("skipRows", 1), "csv"))
        .hasMessageContaining("skipRows");
    assertThatThrownBy(() -> SPARK.read().option("badRecordsPath", "/bad").table("inserted"))
        .hasMessageContaining("badRecordsPath");
  }

  @Test
  void aNewSqliteTableCanBeWritten() {
    String url = "jdbc:sqlite:" + HOME.run().resolve("written.db");
    SPARK.range(5_000_000_000L, 5_000_000_001L).write().jdbc(url, "t", new Properties());
    assertThat(SPARK.read().jdbc(url, "t", new Properties()).first().get(0))
        .isEqualTo(5_000_000_000L);
  }

  @Test
  void sqlitesLooseTypesGiveNoWrongAnswer() throws Exception {
    String url = "jdbc:sqlite:" + HOME.run().resolve("loose.db");
    try (var database = DriverManager.getConnection(url);
        var statement = database.createStatement()) {
      statement.execute("CREATE TABLE t (d DATE, at DATETIME, n INT, x REAL)");
      statement.execute("INSERT INTO t VALUES ('2024-02-03', '2024-02-03 00:00:00', 1.5, '')");
    }
    Dataset<Row> table = SPARK.read().jdbc(url, "t", new Properties());
    assertThat(table.where("d = '2024-02-03' AND at = '2024-02-03'").count()).isEqualTo(1);
    assertThatThrownBy(() -> table.select("n").first()).hasMessageContaining("n holds '1.5'");
    assertThatThrownBy(() -> table.select("x").first()).hasMessageContaining("x holds ''");
    assertThat(
            SPARK
                .read()
                .option("customSchema", "n DOUBLE, x STRING")
                .jdbc(url, "t", new Properties())
                .select("n", "x")
                .first()
                .mkString("/"))
        .isEqualTo("1.5/");
  }
}
