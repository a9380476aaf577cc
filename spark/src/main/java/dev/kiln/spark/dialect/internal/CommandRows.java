package dev.kiln.spark.dialect.internal;

import dev.kiln.spark.interop.internal.Plans;
import dev.kiln.spark.interop.internal.Scala;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.QueryExecution;
import scala.Option;

/** {@code FROM (DESCRIBE HISTORY t)}: a command that only reads, as a table. */
final class CommandRows {
  private CommandRows() {}

  /** Through the session's whole parser, since most such commands are Delta's. */
  static LogicalPlan of(SparkSession session, String command) {
    try {
      return new Deferred(
          session.sessionState().sqlParser().parsePlan(command), Deferred.Purpose.COMMAND_ROWS);
    } catch (ParseException e) {
      throw org.apache.commons.lang3.exception.ExceptionUtils.asRuntimeException(e);
    }
  }

  static LogicalPlan resolve(SparkSession session, LogicalPlan plan) {
    return Deferred.readyIn(plan, Deferred.Purpose.COMMAND_ROWS)
        .<LogicalPlan>map(
            command -> {
              QueryExecution run = Plans.dataset(session, command).queryExecution();
              return new LocalRelation(
                  run.analyzed().output(),
                  Scala.seq(List.of(run.executedPlan().executeCollect())),
                  false,
                  Option.empty());
            })
        .orElse(plan);
  }
}
