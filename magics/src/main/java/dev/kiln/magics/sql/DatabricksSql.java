package dev.kiln.magics.sql;

import static java.util.stream.Collectors.joining;

import dev.kiln.spark.sql.internal.SqlText;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;

/** SQL that Databricks has and open-source Spark lacks, and what to write in its place. */
public enum DatabricksSql {
  QUALIFY(
      "QUALIFY",
      "^(?=.* OVER ).*(?<! SELECT| [,.(]| AS| BY) QUALIFY ",
      "Compute the window in a subquery, and filter that with WHERE."),
  DEEP_CLONE(
      "DEEP CLONE",
      "^ (CREATE|REPLACE) ((?!AS |SHALLOW |\\( )\\S++ ){2,12}CLONE (?!AS |\\( )",
      "Write CREATE TABLE ... AS SELECT for a copy, or SHALLOW CLONE."),
  COPY_INTO(
      "COPY INTO", "^ COPY INTO ", "Write INSERT INTO or MERGE INTO from a query of the files."),
  LIVE_TABLES(
      "Delta Live Tables",
      "^ (CREATE [^(]{0,40}(LIVE (TABLE|VIEW)|STREAMING TABLE)|APPLY CHANGES) ",
      "Write CREATE OR REPLACE TABLE ... AS SELECT, or a stream in Java."),
  READ_FILES(
      "read_files or cloud_files",
      " (read|cloud)_files \\( ",
      "Query the files as json.`/path`, or through CREATE TEMP VIEW ... USING csv OPTIONS (...)."),
  DESCRIBE_AS_TABLE(
      "DESCRIBE as a subquery",
      " \\( DESC(RIBE)? (HISTORY|DETAIL) ",
      "Run it alone, and go on from _sqldf in Java."),
  VERSION_SUFFIX("table@v1", " @ v\\d++ ", "Write VERSION AS OF 1."),
  IFF("iff", " iff \\( ", "Write if(...)."),
  HIVE_METASTORE(
      "the catalog hive_metastore", " hive_metastore ", "Leave it out, or write spark_catalog.");

  private final String title;
  private final Pattern words;
  private final String remedy;

  DatabricksSql(String title, String words, String remedy) {
    this.title = title;
    this.words = Pattern.compile(words, Pattern.CASE_INSENSITIVE);
    this.remedy = remedy;
  }

  /** What the statements of a {@code %sql} cell use, outside their strings and comments. */
  public static List<DatabricksSql> usedIn(String cell) {
    List<String> statements =
        SqlStatement.split(cell).stream().map(DatabricksSql::wordsOf).toList();
    return Arrays.stream(values())
        .filter(each -> statements.stream().anyMatch(each.words.asPredicate()))
        .toList();
  }

  public String title() {
    return title;
  }

  String hint() {
    return "Only Databricks has " + title + ". " + remedy;
  }

  private static String wordsOf(SqlStatement statement) {
    return statement.words().stream()
        .map(word -> word.kind() == SqlText.Kind.OTHER ? word.text() : "?")
        .collect(joining(" ", " ", " "));
  }
}
