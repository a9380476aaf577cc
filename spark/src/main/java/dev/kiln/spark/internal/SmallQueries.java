package dev.kiln.spark.internal;

import java.util.List;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NonSQLExpression;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.expressions.UserDefinedExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Repartition;
import org.apache.spark.sql.types.DataTypes;

/**
 * Lets a query over a few rows in memory be shown by one task with no shuffle, where the rows can't
 * depend on how the work is split.
 */
final class SmallQueries {
  private static final long MAX_ROWS = 10_000;
  private static final Set<String> SOURCES = Set.of("LocalRelation", "Range");
  private static final Set<String> SHUFFLING = Set.of("Aggregate", "Sort", "Window");
  private static final Set<String> ROW_BY_ROW =
      Set.of("Project", "Filter", "SubqueryAlias", "View");

  private SmallQueries() {}

  /** An analyzed plan, changed if it is such a query. */
  static LogicalPlan inOneTask(LogicalPlan plan) {
    boolean shuffles = plan.exists(node -> SHUFFLING.contains(node.nodeName()));
    return shuffles && !plan.exists(node -> !qualifies(node)) ? overOnePartition(plan) : plan;
  }

  private static boolean qualifies(LogicalPlan node) {
    String name = node.nodeName();
    if (SOURCES.contains(name)) {
      return !node.isStreaming() && node.maxRows().exists(rows -> (Long) rows <= MAX_ROWS);
    }
    return (SHUFFLING.contains(name) || ROW_BY_ROW.contains(name))
        && !node.expressions().exists(each -> each.exists(SmallQueries::needsItsPartitions));
  }

  /** Users' code may be slow, and a sum of doubles depends on the order of adding. */
  private static boolean needsItsPartitions(Expression part) {
    return !part.deterministic()
        || part instanceof UserDefinedExpression
        || part instanceof NonSQLExpression
        || part instanceof SubqueryExpression
        || (part instanceof AggregateFunction
            && Set.of(DataTypes.DoubleType, DataTypes.FloatType).contains(part.dataType()));
  }

  private static LogicalPlan overOnePartition(LogicalPlan node) {
    if (node.children().isEmpty()) {
      return new Repartition(1, false, node);
    }
    return node.withNewChildren(Scala.seq(List.of(overOnePartition(node.children().head()))));
  }
}
