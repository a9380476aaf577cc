package dev.kiln.spark.dialect;

import static java.util.stream.Collectors.joining;

import dev.kiln.spark.sql.internal.SqlText;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;

/** The SQL that Databricks has and Kiln lacks, and what to write in its place. */
public enum DatabricksOnly {
  GRANTS(
      "grants",
      " ; (GRANT|REVOKE|DENY|SHOW GRANTS?|ALTER [^;(]{0,200} OWNER TO) | is_(account_group_)?member \\( ",
      "A home has one user, who may do everything. Leave out what names users and groups."),
  UNITY_CATALOG(
      "Unity Catalog",
      " ; (CREATE|ALTER|DROP|DESC|DESCRIBE|SHOW) (FOREIGN |EXTERNAL )?(CATALOG|VOLUMES?|LOCATIONS?|STORAGE CREDENTIALS?|SHARES?|RECIPIENTS?|CONNECTIONS?) ",
      "Use databases in the catalog hive_metastore, and folders in DBFS."),
  LIVE_TABLES(
      "Delta Live Tables",
      " ; (CREATE [^;(]{0,40}(LIVE (TABLE|VIEW)|STREAMING TABLE|MATERIALIZED VIEW)|APPLY CHANGES) ",
      "Write CREATE OR REPLACE TABLE ... AS SELECT, or a cloudFiles stream.");

  private final String title;
  private final Pattern words;
  private final String remedy;

  DatabricksOnly(String title, String words, String remedy) {
    this.title = title;
    this.words = Pattern.compile(words, Pattern.CASE_INSENSITIVE);
    this.remedy = remedy;
  }

  /** What some statements use, outside their strings and comments. */
  public static List<DatabricksOnly> usedIn(String sql) {
    String words =
        SqlText.tokens(sql).stream()
            .filter(token -> token.kind() != SqlText.Kind.COMMENT)
            .map(
                token ->
                    token.kind() == SqlText.Kind.STRING || token.kind() == SqlText.Kind.QUOTED_NAME
                        ? "?"
                        : token.text())
            .collect(joining(" ", " ; ", " "));
    return Arrays.stream(values()).filter(each -> each.words.matcher(words).find()).toList();
  }

  public String title() {
    return title;
  }

  public String explanation() {
    return "Kiln has no " + title + ". " + remedy;
  }
}
