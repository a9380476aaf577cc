package dev.kiln.spark.options.internal;

import dev.kiln.spark.interop.internal.Scala;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.catalog.HiveTableRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.UnresolvedDataSource;
import org.apache.spark.sql.execution.command.CreateDataSourceTableCommand;
import org.apache.spark.sql.execution.command.SaveAsV1TableCommand;
import org.apache.spark.sql.execution.datasources.CreateTempViewUsing;
import org.apache.spark.sql.execution.datasources.InsertIntoHadoopFsRelationCommand;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.SaveIntoDataSourceCommand;
import scala.runtime.BoxedUnit;

/**
 * Refuses the options that only Databricks' readers and writers have, which Spark would pass over.
 */
public final class DatabricksOptions {
  private static final String KEEP_BAD_ROWS =
      "To keep what can't be parsed, add the column _corrupt_record STRING to the schema. To fail on it, set mode to FAILFAST.";
  private static final String USE_DELTA = "Use the format delta.";

  /**
   * One option.
   *
   * @param formats a pattern for those in which Spark lacks it
   * @param asSpark the value that asks for what Spark does anyway, or an empty string
   */
  private record Missing(String name, String formats, String asSpark, String remedy) {
    boolean isAskedFor(String format, String key, String value) {
      return (name.endsWith(".")
              ? key.regionMatches(true, 0, name, 0, name.length())
              : key.equalsIgnoreCase(name))
          && format.toLowerCase(Locale.ROOT).matches(formats)
          && !asSpark.equalsIgnoreCase(value);
    }
  }

  private static final String FILES =
      "(.*\\.)?(csv|json|xml|text|parquet|orc|avro|binaryfile)(fileformat)?";
  private static final String ALL = FILES + "|.*delta.*";

  private static final List<Missing> MISSING =
      List.of(
          new Missing("badRecordsPath", ALL, "", KEEP_BAD_ROWS),
          new Missing("rescuedDataColumn", ALL, "", KEEP_BAD_ROWS),
          new Missing(
              "failOnUnknownFields", FILES, "false", "Compare the inferred schema with your own."),
          new Missing(
              "failOnWidenedFields", FILES, "false", "Compare the inferred schema with your own."),
          new Missing("readerCaseSensitive", FILES, "", "See the setting spark.sql.caseSensitive."),
          new Missing(
              "skipRows",
              FILES,
              "0",
              "Read the file as text, drop those lines, and pass the rest to csv(...)."),
          new Missing(
              "mergeSchema",
              "(.*\\.)?(csv|avro)(fileformat)?",
              "false",
              "Read files with different columns apart, and join them with unionByName(other, true)."),
          new Missing(
              "ignoredPathSegmentRegex", FILES, "^[._]", "Choose files with pathGlobFilter."),
          new Missing("cloudFiles.", ALL, "", "It belongs to readStream.format(\"cloudFiles\")."),
          new Missing("clusterByAuto", ALL, "false", "Name the columns with clusterBy."),
          new Missing("replaceWhere", FILES, "", USE_DELTA),
          new Missing("replaceOn", FILES, "", USE_DELTA),
          new Missing("replaceUsing", FILES, "", USE_DELTA),
          new Missing("txnAppId", FILES, "", USE_DELTA));

  private DatabricksOptions() {}

  /**
   * For a plan before and after analysis. A table that was stored with such an option still opens.
   */
  public static void refuse(LogicalPlan plan) {
    plan.foreach(
        node -> {
          if (node instanceof UnresolvedDataSource read) {
            refuse(read.format(), read.options());
          } else if (node instanceof UnresolvedRelation table) {
            refuse("delta", Scala.map(table.options().asCaseSensitiveMap()));
          } else if (node instanceof InsertIntoHadoopFsRelationCommand write
              && write.catalogTable().isEmpty()) {
            refuseInWrite(write.fileFormat().getClass().getName(), write.options());
          } else if (node instanceof SaveIntoDataSourceCommand write) {
            refuseInWrite(write.dataSource().getClass().getName(), write.options());
          } else if (node instanceof SaveAsV1TableCommand write) {
            refuseInWrite(
                write.tableDesc().provider().getOrElse(() -> ""),
                write.tableDesc().storage().properties());
          } else if (node instanceof CreateTempViewUsing view) {
            refuse(view.provider(), view.options());
          } else if (node instanceof CreateDataSourceTableCommand create) {
            refuse(create.table().provider().get(), create.table().storage().properties());
          }
          return BoxedUnit.UNIT;
        });
  }

  /** For the reader's methods that take a Dataset of text, whose options reach no plan. */
  public static DataFrameReader checked(DataFrameReader reader, String format) {
    refuse(format, reader.extraOptions());
    return reader;
  }

  /** For {@code insertInto}, which drops its options unless the table is Delta's or Iceberg's. */
  public static void checkInsert(DataFrameWriter<?> writer, String table) {
    if (writer.extraOptions().nonEmpty() && SparkSession.active().catalog().tableExists(table)) {
      LogicalPlan target =
          SparkSession.active().table(table).queryExecution().analyzed().collectLeaves().head();
      if (target instanceof HiveTableRelation) {
        refuseInWrite("text", writer.extraOptions());
      } else if (target instanceof LogicalRelation files && files.catalogTable().isDefined()) {
        refuseInWrite(
            files
                .catalogTable()
                .get()
                .provider()
                .map(name -> name.equals("hive") ? "text" : name)
                .getOrElse(() -> ""),
            writer.extraOptions());
      }
    }
  }

  /**
   * A reader's options are often passed to a writer too, where they mean nothing on Databricks
   * either.
   */
  private static void refuseInWrite(String format, scala.collection.Map<String, String> options) {
    Map<String, String> forWriter = new HashMap<>(Scala.map(options));
    forWriter.keySet().removeIf("mergeSchema"::equalsIgnoreCase);
    refuse(format, Scala.map(forWriter));
  }

  private static void refuse(String format, scala.collection.Map<String, String> options) {
    Scala.map(options)
        .forEach(
            (key, value) -> {
              for (Missing option : MISSING) {
                if (option.isAskedFor(format, key, value)) {
                  throw new IllegalArgumentException(
                      "Open-source Spark has no option "
                          + (option.name().endsWith(".") ? key : option.name())
                          + " for this format, and would pass over it. "
                          + option.remedy());
                }
              }
            });
  }
}
