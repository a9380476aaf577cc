package dev.kiln.spark.engine.internal;

import dev.kiln.spark.interop.internal.Scala;
import java.util.Optional;
import org.apache.spark.network.util.JavaUtils;
import org.apache.spark.sql.execution.CoalesceExec;
import org.apache.spark.sql.execution.CollapseCodegenStages;
import org.apache.spark.sql.execution.QueryExecution$;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.exchange.Exchange;
import org.apache.spark.sql.execution.joins.BroadcastHashJoinExec;
import org.apache.spark.sql.execution.joins.CartesianProductExec;
import org.apache.spark.sql.execution.joins.ShuffledHashJoinExec;
import org.apache.spark.sql.internal.SQLConf;
import scala.Option;

/**
 * Plans a query over little data as one task. Spark would shuffle and broadcast it, in a job for
 * each exchange, and then merge the pieces into one partition all the same.
 */
final class SingleTask {
  private static final String MAX_INPUT = "spark.kiln.singleTask.maxInputSize";

  /** What Spark reckons as the cost of opening a file, and so never splits. */
  private static final String DEFAULT_MAX_INPUT = "4m";

  private static final int MAX_FILES = 16;

  private SingleTask() {}

  static Optional<SparkPlan> instead(AdaptiveSparkPlanExec planned, PlainQuery query) {
    SQLConf conf = planned.conf();
    boolean suits =
        isBeingRun(planned)
            && conf.coalesceShufflePartitionsEnabled()
            && planned.context().qe().optimizedPlan().subqueriesAll().isEmpty()
            && query.inputBytes()
                < JavaUtils.byteStringAsBytes(conf.getConfString(MAX_INPUT, DEFAULT_MAX_INPUT))
            && query.tables().stream().mapToInt(table -> table.inputFiles().length).sum()
                <= MAX_FILES;
    if (!suits) {
      return Optional.empty();
    }
    QueryExecution$ executions = QueryExecution$.MODULE$;
    // The rules from that one on are still to come for the plan that this gives.
    SparkPlan single =
        executions.prepareForExecution(
            Scala.seq(
                Scala.list(
                        executions.preparations(planned.context().session(), Option.empty(), false))
                    .stream()
                    .takeWhile(rule -> !(rule instanceof CollapseCodegenStages))
                    .toList()),
            Scala.changeUp(planned.inputPlan(), SingleTask::withoutExchange));
    // A join without keys keeps its exchange, and can make much of little.
    return single.exists(node -> node instanceof Exchange || node instanceof CartesianProductExec)
        ? Optional.empty()
        : Optional.of(single);
  }

  /**
   * A plan that is asked for at any other time is for {@code explain} or a cache, and stays
   * Spark's.
   */
  @SuppressWarnings("ReferenceEquality")
  private static boolean isBeingRun(AdaptiveSparkPlanExec planned) {
    String id = planned.sparkContext().getLocalProperty(SQLExecution.EXECUTION_ID_KEY());
    return id != null
        && SQLExecution.getQueryExecution(Long.parseLong(id)) == planned.context().qe();
  }

  private static SparkPlan withoutExchange(SparkPlan node) {
    if (node.children().isEmpty()) {
      return new CoalesceExec(1, node);
    }
    if (node instanceof BroadcastHashJoinExec join && !join.isNullAwareAntiJoin()) {
      return new ShuffledHashJoinExec(
          join.leftKeys(),
          join.rightKeys(),
          join.joinType(),
          join.buildSide(),
          join.condition(),
          join.left(),
          join.right(),
          false);
    }
    return node;
  }
}
