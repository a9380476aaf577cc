package dev.kiln.workspace;

import dev.kiln.magics.dbutils.DbUtils;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/**
 * What cell code reaches in place of the fields of the {@link Prelude}: its own notebook's values.
 */
public final class PreludeFields {
  private PreludeFields() {}

  public static @Nullable SparkSession spark() {
    return NotebookContext.ofCaller("spark").spark();
  }

  public static void spark(SparkSession value) {
    NotebookContext.ofCaller("spark").setSpark(value);
  }

  public static @Nullable JavaSparkContext sc() {
    return NotebookContext.ofCaller("sc").sc();
  }

  public static void sc(JavaSparkContext value) {
    NotebookContext.ofCaller("sc").setSc(value);
  }

  public static DbUtils dbutils() {
    return NotebookContext.ofCaller("dbutils").dbutils();
  }

  public static void dbutils(DbUtils value) {
    NotebookContext.ofCaller("dbutils").setDbutils(value);
  }

  public static @Nullable Dataset<Row> _sqldf() {
    return NotebookContext.ofCaller("_sqldf").session().lastResult();
  }

  public static void _sqldf(@Nullable Dataset<Row> value) {
    NotebookContext.ofCaller("_sqldf").session().setLastResult(value);
  }
}
