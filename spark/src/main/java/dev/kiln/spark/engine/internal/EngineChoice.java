package dev.kiln.spark.engine.internal;

import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.ColumnarRule;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;

/**
 * Chooses how a query with an exchange runs: a small one as a single task, a large one on Comet,
 * and any other as Spark planned it. It is a columnar rule because only those see the final plan's
 * root.
 */
public final class EngineChoice extends ColumnarRule {
  @Override
  public Rule<SparkPlan> postColumnarTransitions() {
    return new Rule<>() {
      @Override
      public SparkPlan apply(SparkPlan plan) {
        return plan instanceof AdaptiveSparkPlanExec adaptive && isWholeQuery(adaptive)
            ? CometQuery.around(adaptive)
                .or(
                    () ->
                        PlainQuery.of(adaptive.context().qe().optimizedPlan())
                            .flatMap(query -> SingleTask.instead(adaptive, query)))
                .orElse(plan)
            : plan;
      }
    };
  }

  /** Spark plans a subquery that prunes partitions as if it were none. */
  private static boolean isWholeQuery(AdaptiveSparkPlanExec plan) {
    return !plan.isSubquery()
        && plan.outputSet().equals(plan.context().qe().optimizedPlan().outputSet());
  }
}
