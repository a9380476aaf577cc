package dev.kiln.workspace.magics;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kiln.kernel.output.MimeBundle;
import dev.kiln.kernel.testing.Outcome;
import dev.kiln.workspace.SparkNotebook;
import org.apache.commons.text.StringEscapeUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class SqlMagicTest {
  @RegisterExtension static final SparkNotebook NOTEBOOK = new SparkNotebook();

  @Test
  void eachQueryIsShownAndTheLastIsSqldf() {
    Outcome outcome =
        NOTEBOOK.run(
            "%sql SELECT 'a;b'; CREATE OR REPLACE TEMP VIEW two AS SELECT 2 n; -- c;\nSELECT * FROM two; /* d */");
    assertThat(outcome.displays())
        .map(shown -> Outcome.tableIn(shown.forms().get(MimeBundle.TEXT)).get(1))
        .containsExactly("a;b", "2");
    assertThat(NOTEBOOK.value("%sql DROP VIEW two")).isEqualTo("OK");
    assertThat(NOTEBOOK.value("_sqldf.first().getInt(0)")).isEqualTo("2");
    assertThat(
            NOTEBOOK.sql(
                "SELECT 1; BEGIN DECLARE k INT DEFAULT 4; IF k > 1 THEN SELECT CASE WHEN true THEN k END; END IF; END;"))
        .containsExactly("4");
  }

  @Test
  void theFirstErrorStopsTheCellAndNamesItsLine() {
    assertThat(
            NOTEBOOK.error(
                "%sql\nSELECT 1;\nSELECT 2\nFROM nowhere;\nCREATE TEMP VIEW never AS SELECT 1"))
        .endsWith("  at line 4: FROM nowhere;");
    assertThat(NOTEBOOK.value("spark.catalog().tableExists(\"never\")")).isEqualTo("false");
  }

  @Test
  void widgetsAreBoundOrEscaped() {
    String value = "O'Neil \\' \" ${x} -- ;";
    NOTEBOOK.run(
        "dbutils.widgets.text(\"who\", \""
            + StringEscapeUtils.escapeJava(value)
            + "\"); dbutils.widgets.text(\"n\", \"-2\"); dbutils.widgets.text(\"f\", \"abs\");");
    assertThat(
            NOTEBOOK.sql(
                "SELECT :who, '${who}', \"$who\", getArgument('who'), ':who' -- ${absent}"))
        .containsExactly((value + "|").repeat(4) + ":who");
    assertThat(
            NOTEBOOK.sql(
                "SET my.size = 5; SELECT 1-${n}, ${f}(${n}), ${my.size}, '\\${n}', '$5 $none'"))
        .containsExactly("3|2|5|${n}|$5 $none");
    assertThat(NOTEBOOK.error("%sql SELECT ${who}")).contains("name or a number");
    assertThat(NOTEBOOK.error("%sql SELECT 'a' LIKE '${typo}%'"))
        .contains("${typo} is not defined");
    assertThat(NOTEBOOK.error("%sql SELECT :typo")).contains("dbutils.widgets.text");
  }

  @Test
  void widgetStatements() {
    NOTEBOOK.run("dbutils.widgets.removeAll();");
    assertThat(
            NOTEBOOK.sql(
                "CREATE WIDGET TEXT t DEFAULT \"a'b\"; create widget dropdown `my d` default '1' choices SELECT * FROM range(3); SELECT :t, :`my d`"))
        .containsExactly("a'b|1");
    assertThat(
            NOTEBOOK.error(
                "%sql CREATE WIDGET DROPDOWN d DEFAULT '7' CHOICES SELECT * FROM range(2)"))
        .contains("not among its choices [0, 1]");
    assertThat(NOTEBOOK.value("%sql REMOVE WIDGET t")).isEqualTo("OK");
    assertThat(NOTEBOOK.value("dbutils.widgets.getAll()")).isEqualTo("{my d=1}");
    assertThat(NOTEBOOK.error("dbutils.widgets.get(\"t\")"))
        .startsWith("InputWidgetNotDefined: No input widget named t is defined");
  }

  @Test
  void icebergsOwnSqlIsParsed() {
    NOTEBOOK.run(
        "%sql CREATE TABLE iceberg.db.sorted AS SELECT 1 n; ALTER TABLE iceberg.db.sorted WRITE ORDERED BY n");
    assertThat(
            NOTEBOOK
                .sql(
                    "CALL iceberg.system.rewrite_data_files(table => 'db.sorted', strategy => 'sort', sort_order => 'n DESC')")
                .get(0))
        .startsWith("0|");
    assertThat(NOTEBOOK.error("%sql ALTER TABLE iceberg.db.sorted WRITE ORDERED BY"))
        .startsWith("IcebergParseException");
  }
}
