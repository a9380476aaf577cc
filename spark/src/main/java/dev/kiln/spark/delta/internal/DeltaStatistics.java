package dev.kiln.spark.delta.internal;

import dev.kiln.spark.interop.internal.OwnCommand;
import dev.kiln.spark.interop.internal.Plans;
import dev.kiln.spark.interop.internal.Scala;
import dev.kiln.spark.sql.internal.SqlText;
import java.util.List;
import java.util.function.Predicate;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.ResolvedTable;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.AnalyzeColumn;
import org.apache.spark.sql.catalyst.plans.logical.AnalyzeTable;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.delta.actions.AddFile;
import org.apache.spark.sql.delta.catalog.DeltaTableV2;
import org.apache.spark.sql.delta.stats.StatisticsCollection;

/**
 * {@code ANALYZE TABLE} on Delta, which collects the statistics of files. Totals in the metastore
 * would be stale after the next write, and Delta's log has them anyway.
 */
public final class DeltaStatistics {
  private static final String NAME = "ANALYZE TABLE";

  private DeltaStatistics() {}

  /** {@code COMPUTE DELTA STATISTICS}, for all files. */
  public static LogicalPlan recomputing(List<String> table) {
    return OwnCommand.counting(
        NAME,
        List.of(),
        session -> collect(session, DeltaTables.require(session, table, NAME), file -> true));
  }

  /** {@code COMPUTE STATISTICS}, for the files that have none. */
  public static LogicalPlan resolve(SparkSession session, LogicalPlan plan) {
    if ((plan instanceof AnalyzeTable || plan instanceof AnalyzeColumn)
        && Plans.tableOf(session, plan.children().head()).map(ResolvedTable::table).orElse(null)
            instanceof DeltaTableV2 table) {
      if (plan instanceof AnalyzeColumn analyze && analyze.columnNames().isDefined()) {
        // Fails for a column that isn't there.
        var unused =
            table
                .toDf((org.apache.spark.sql.classic.SparkSession) session)
                .selectExpr(
                    Scala.list(analyze.columnNames().get()).stream()
                        .map(SqlText::quoteName)
                        .toArray(String[]::new));
      }
      return OwnCommand.counting(
          NAME,
          List.of(),
          running ->
              table.update().allFiles().where("stats IS NULL").isEmpty()
                  ? List.of()
                  : collect(running, table, file -> file.stats() == null));
    }
    return plan;
  }

  private static List<Row> collect(
      SparkSession session, DeltaTableV2 table, Predicate<AddFile> files) {
    StatisticsCollection.recompute(
        session,
        table.deltaLog(),
        table.catalogTable(),
        Scala.seq(List.<Expression>of(Literal.TrueLiteral())),
        files::test);
    return List.of();
  }
}
