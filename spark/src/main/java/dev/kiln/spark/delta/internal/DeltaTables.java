package dev.kiln.spark.delta.internal;

import dev.kiln.spark.interop.internal.Scala;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.ResolvedTable;
import org.apache.spark.sql.catalyst.analysis.UnresolvedTable;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.delta.catalog.DeltaTableV2;

/** Finds the Delta table that a statement names. */
public final class DeltaTables {
  private DeltaTables() {}

  /**
   * Fails with Spark's error if there is no such table, and by the command's name if it isn't
   * Delta's.
   */
  public static DeltaTableV2 require(SparkSession session, List<String> name, String command) {
    LogicalPlan found =
        session
            .sessionState()
            .analyzer()
            .execute(new UnresolvedTable(Scala.seq(name), command, false));
    session.sessionState().analyzer().checkAnalysis(found);
    if (found instanceof ResolvedTable table && table.table() instanceof DeltaTableV2 delta) {
      return delta;
    }
    throw new IllegalArgumentException(
        command + " takes a Delta table, and " + String.join(".", name) + " is none.");
  }
}
