package dev.kiln.spark.catalog.internal;

import dev.kiln.spark.interop.internal.Scala;
import java.util.Arrays;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.ResolvedTable;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.ShowCreateTable;
import org.apache.spark.sql.delta.catalog.DeltaTableV2;
import org.apache.spark.sql.execution.datasources.v2.ShowCreateTableExec;
import scala.Option;

/** Answers {@code SHOW CREATE TABLE} for a Delta table, before Delta's own rules refuse it. */
public final class DeltaShowCreateTable {
  private DeltaShowCreateTable() {}

  public static LogicalPlan resolve(SparkSession session, LogicalPlan plan) {
    if (plan instanceof ShowCreateTable show
        && !show.asSerde()
        && session.sessionState().analyzer().execute(show.child()) instanceof ResolvedTable table
        && table.table() instanceof DeltaTableV2) {
      var rows = Arrays.asList(new ShowCreateTableExec(show.output(), table).executeCollect());
      return new LocalRelation(show.output(), Scala.seq(rows), false, Option.empty());
    }
    return plan;
  }
}
