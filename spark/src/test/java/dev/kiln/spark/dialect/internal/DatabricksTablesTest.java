package dev.kiln.spark.dialect.internal;

import static dev.kiln.spark.TestSession.SPARK;
import static dev.kiln.spark.TestSession.rows;
import static dev.kiln.spark.TestSession.sql;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kiln.spark.TestSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(TestSession.class)
class DatabricksTablesTest {
  @Test
  void subqueriesInUpdateAndDeleteFollowSqlsRules() {
    sql(
        """
        CREATE TABLE stock AS SELECT * FROM VALUES (1, 0.0D, 0), (1, 0.0D, 0), (2, -0.0D, 0), (3, 1, 0), (NULL, 2, 0) t(id, x, sold);
        DELETE FROM stock WHERE id NOT IN (SELECT * FROM VALUES (1), (NULL))""");
    assertThat(
            rows(
                "UPDATE stock s SET sold = (SELECT count(*) FROM stock o WHERE o.id = s.id) WHERE id IN (SELECT * FROM VALUES (1), (1), (3))"))
        .isEqualTo("[3]");
    assertThat(
            rows(
                "DELETE FROM stock WHERE string(x) IN (SELECT '-0.0' AS s) OR id > (SELECT avg(id) + 1 FROM stock)"))
        .isEqualTo("[2]");
    assertThat(rows("SELECT * FROM stock")).isEqualTo("[1,0.0,2] [1,0.0,2] [null,2.0,0]");

    assertThat(rows("SELECT count(*) FROM stock@v0 s WHERE s.sold = 0")).isEqualTo("[5]");
    assertThat(SPARK.table("hive_metastore.default.stock@v0").count()).isEqualTo(5);
    assertThat(
            rows(
                "SELECT (SELECT min(version) FROM (DESCRIBE HISTORY stock)), format FROM (DESCRIBE DETAIL stock)"))
        .isEqualTo("[0,delta]");
    assertThatThrownBy(() -> rows("SELECT * FROM stock@19990102030405006"))
        .hasMessageContaining("1999-01-02 03:04:05.006");
  }

  @Test
  void aDeepCloneHasItsOwnRowsAndItsSourcesRules() {
    sql(
        """
        CREATE TABLE original (id INT NOT NULL, p INT) PARTITIONED BY (p) TBLPROPERTIES ('delta.enableDeletionVectors' = true,
          'delta.columnMapping.mode' = 'name', 'delta.enableChangeDataFeed' = true);
        INSERT INTO original VALUES (1, 1), (2, 1), (3, 2);
        DELETE FROM original WHERE id = 1;
        CREATE TABLE copy DEEP CLONE original@v1;
        CREATE TABLE IF NOT EXISTS copy CLONE original""");
    assertThat(rows("SELECT id FROM copy")).isEqualTo("[1] [2] [3]");
    assertThatThrownBy(() -> sql("CREATE TABLE copy CLONE original"))
        .hasMessageContaining("already exists");
    sql("CACHE TABLE copy; CREATE OR REPLACE TABLE copy DEEP CLONE original; DROP TABLE original");
    assertThat(rows("SELECT * FROM copy")).isEqualTo("[2,1] [3,2]");
    assertThatThrownBy(() -> sql("INSERT INTO copy VALUES (NULL, 1)"))
        .hasStackTraceContaining("NOT");
  }

  @Test
  void keysAreKeptAndNotEnforced() {
    sql(
        """
        CREATE TABLE parents (id INT PRIMARY KEY, up INT, CONSTRAINT up_key FOREIGN KEY (up) REFERENCES parents);
        ALTER TABLE parents ADD CONSTRAINT other FOREIGN KEY (up) REFERENCES parents (id);
        ALTER TABLE parents DROP CONSTRAINT up_key""");
    assertThat(rows("SELECT value FROM (SHOW TBLPROPERTIES parents) WHERE key LIKE 'kiln.%'"))
        .isEqualTo("[FOREIGN KEY (up) REFERENCES parents (id)] [PRIMARY KEY (id)]");
    assertThat(SPARK.table("parents").schema().apply("id").nullable()).isFalse();
    assertThatThrownBy(() -> sql("ALTER TABLE parents ADD CONSTRAINT two PRIMARY KEY (up)"))
        .hasMessageContaining("a primary key already");
  }

  @Test
  void analyzeCollectsTheStatisticsThatFilesLack() {
    sql("SET spark.databricks.delta.stats.collect = false");
    try {
      sql("CREATE TABLE unknown AS SELECT 1 n");
    } finally {
      sql("RESET spark.databricks.delta.stats.collect");
    }
    sql(
        "ANALYZE TABLE unknown COMPUTE STATISTICS FOR COLUMNS n; ANALYZE TABLE unknown COMPUTE STATISTICS");
    assertThat(rows("SELECT operation FROM (DESCRIBE HISTORY unknown) WHERE version > 0"))
        .isEqualTo("[COMPUTE STATS]");
  }
}
