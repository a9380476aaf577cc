package dev.kiln.spark.dialect.internal;

import static dev.kiln.spark.TestSession.SPARK;
import static dev.kiln.spark.TestSession.rows;
import static dev.kiln.spark.TestSession.sql;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kiln.kernel.testing.Rows;
import dev.kiln.spark.TestSession;
import java.util.Map;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.apache.spark.sql.AnalysisException;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;

@ExtendWith(TestSession.class)
class DatabricksQueriesTest {
  @BeforeAll
  static void makeViews() {
    sql(
        "CREATE OR REPLACE TEMP VIEW kv AS SELECT * FROM VALUES ('a', 1), ('a', 2), ('b', 3), ('b', 3), ('c', NULL) t(k, v)");
  }

  @ParameterizedTest
  @Rows(
      """
      SELECT k, v FROM kv QUALIFY row_number() OVER (PARTITION BY k ORDER BY v DESC) = 1 ⇒ [a,2] [b,3] [c,null]
      SELECT k FROM kv x qualify (max(x.v) OVER () = v) ORDER BY v LIMIT 1 ⇒ [b]
      SELECT *, rank() OVER (ORDER BY v) r FROM kv WHERE v > 1 QUALIFY r = 1 ⇒ [a,2,1]
      SELECT DISTINCT k FROM kv QUALIFY count(*) OVER (PARTITION BY k) = 2 ⇒ [a] [b]
      SELECT k, sum(v) total FROM kv GROUP BY k HAVING total < 6 QUALIFY rank() OVER (ORDER BY total DESC) = 1 ⇒ [a,3]
      SELECT upper(k) FROM kv GROUP BY upper(k) QUALIFY rank() OVER (ORDER BY count(*), upper(k)) = 2 ⇒ [A]
      SELECT k, count(v) FROM kv GROUP BY ALL QUALIFY sum(count(v)) OVER (ORDER BY k) = 2 ⇒ [a,2]
      SELECT -v AS v FROM kv QUALIFY lag(v, 1) OVER (ORDER BY v) = 1 ⇒ [-2]
      SELECT v FROM kv WINDOW w AS (ORDER BY v) QUALIFY rank() OVER w = 2 ⇒ [1]
      SELECT v FROM kv QUALIFY rank() OVER w = 2 WINDOW w AS (ORDER BY v) ⇒ [1]
      SELECT v FROM kv QUALIFY rank() OVER (ORDER BY v) = 2 UNION ALL SELECT 9 ⇒ [1] [9]
      WITH one AS (SELECT 1 n) SELECT v FROM kv QUALIFY rank() OVER (ORDER BY v) - 1 IN (SELECT n FROM one QUALIFY rank() OVER (ORDER BY n) = 1) ⇒ [1]
      SELECT max(n) FROM (SELECT row_number() OVER (ORDER BY rand()) n FROM range(99) QUALIFY n = 1) ⇒ [1]
      SELECT qualify, offset FROM (SELECT v qualify, k offset FROM kv) QUALIFY offset = 'a' AND rank() OVER (ORDER BY qualify) = 2 ⇒ [1,a]
      SELECT iff(NULL, 1, 2), charindex('b', 'abab'), charindex('b', 'abab', 3), getdate() = now() ⇒ [2,2,4,true]
      SELECT parse_json('{"a":[{"b":7}]}'):a[0].b::int ⇒ [7]
      """)
  void aQueryGivesItsRows(String query, String wanted) {
    assertThat(rows(query)).isEqualTo(wanted);
  }

  @ParameterizedTest
  @Rows(
      """
      {"Owner":"amy \\u00e9"} ⇒ owner ⇒ amy é
      {"Owner":"amy"} ⇒ ['owner'] ⇒ null
      {"zip code":{"n":12345678901234567890.10}} ⇒ `zip code` ⇒ {"n":12345678901234567890.10}
      {"a":null} ⇒ a ⇒ null
      {"a":1,"b": ⇒ a ⇒ null
      {"a":[{"b":1},{},{"b":"x"}]} ⇒ a[*].b ⇒ [1,null,"x"]
      {"a":[[1,2],[],[3]]} ⇒ a[*][*] ⇒ [1,2,3]
      [5,6] ⇒ [1] ⇒ 6
      {"a":"text"} ⇒ a.b ⇒ null
      """)
  void aPathIntoJsonText(String json, String path, String wanted) {
    assertThat(
            SPARK
                .sql("SELECT j:" + path + " FROM (SELECT :json j)", Map.of("json", json))
                .first()
                .toString())
        .isEqualTo("[" + wanted + "]");
  }

  @Test
  void aStoredViewKeepsItsClauses() {
    sql(
        "CREATE VIEW latest AS SELECT iff(true, j:n, '') n FROM VALUES ('{\"n\":1}'), ('{\"n\":2}') t(j) QUALIFY rank() OVER (ORDER BY j DESC) = 1");
    assertThat(rows("SELECT * FROM hive_metastore.default.latest")).isEqualTo("[2]");
    assertThat(
            SPARK
                .sql("SELECT v FROM kv QUALIFY rank() OVER (ORDER BY v) = :n", Map.of("n", 3))
                .first()
                .getInt(0))
        .isEqualTo(2);
  }

  @ParameterizedTest
  @Rows(
      """
      GRANT SELECT ON t TO `x` ⇒ Kiln has no grants
      CREATE CATALOG main ⇒ Kiln has no Unity Catalog
      /* c */ CREATE OR REFRESH STREAMING LIVE TABLE t AS SELECT 1 ⇒ Kiln has no Delta Live Tables
      SELECT v FROM kv ORDER BY v QUALIFY rank() OVER (ORDER BY v) = 1 ⇒ QUALIFY belongs to a SELECT
      FROM kv SELECT v QUALIFY rank() OVER (ORDER BY v) = 1 ⇒ QUALIFY belongs to a SELECT
      FROM kv |> SELECT v QUALIFY rank() OVER (ORDER BY v) = 1 ⇒ QUALIFY belongs to a SELECT
      SELECT k, sum(v) FROM kv GROUP BY ALL QUALIFY rank() OVER (ORDER BY v) = 1 ⇒ MISSING_AGGREGATION
      SELECT v FROM kv QUALIFY nothing = 1 ⇒ `nothing` cannot be resolved
      SELECT j:ab FROM VALUES ('{"Ab":1,"aB":2}') t(j) ⇒ both Ab and aB
      COPY INTO t FROM '/a' ⇒ expected FILEFORMAT
      COPY INTO t FROM '/a' FILEFORMAT = CSV VALIDATE ⇒ no VALIDATE
      SELECT iff(1) ⇒ iff takes 3 arguments
      """)
  void aMistakeIsNamed(String statement, String wanted) {
    assertThatThrownBy(() -> rows(statement)).hasStackTraceContaining(wanted);
  }

  @Property(tries = 300, seed = "1")
  void anyWordsParseOrFailAsSql(@ForAll("statements") String statement) {
    Throwable failure =
        org.assertj.core.api.Assertions.catchThrowable(
            () -> SPARK.sessionState().sqlParser().parsePlan(statement));
    assertThat(
            failure == null
                || failure instanceof AnalysisException
                || failure.getClass() == IllegalArgumentException.class)
        .as("%s", failure)
        .isTrue();
  }

  @Provide
  Arbitrary<String> statements() {
    return Arbitraries.of("SELECT a FROM t ", "COPY INTO t ", "CREATE TABLE t ", "ANALYZE TABLE t ")
        .flatMap(
            start ->
                Arbitraries.of(
                        "QUALIFY",
                        "(",
                        ")",
                        "a",
                        "@v1",
                        "FROM",
                        "'/a'",
                        "DESCRIBE",
                        "CLONE",
                        "a:b[*]",
                        "[*]",
                        ",",
                        "FILEFORMAT",
                        "=",
                        "WINDOW w AS",
                        ";")
                    .list()
                    .ofMaxSize(7)
                    .map(words -> start + String.join(" ", words)));
  }
}
