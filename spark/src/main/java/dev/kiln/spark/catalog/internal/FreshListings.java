package dev.kiln.spark.catalog.internal;

import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.InMemoryFileIndex;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import scala.runtime.BoxedUnit;

/**
 * Lists a file table's folder anew for each query, even through a Dataset that was made earlier.
 */
public final class FreshListings {
  private FreshListings() {}

  public static LogicalPlan refresh(LogicalPlan plan) {
    plan.foreachWithSubqueries(
        node -> {
          if (node instanceof LogicalRelation table
              && table.catalogTable().isDefined()
              && table.relation() instanceof HadoopFsRelation files
              && files.location() instanceof InMemoryFileIndex listing) {
            listing.refresh();
          }
          return BoxedUnit.UNIT;
        });
    return plan;
  }
}
