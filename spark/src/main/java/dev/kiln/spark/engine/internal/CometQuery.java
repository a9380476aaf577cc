package dev.kiln.spark.engine.internal;

import dev.kiln.spark.engine.Comet;
import dev.kiln.spark.engine.CometLibrary;
import dev.kiln.spark.engine.NativeMemory;
import dev.kiln.spark.interop.internal.PlanWrapper;
import dev.kiln.spark.interop.internal.Scala;
import java.io.InterruptedIOException;
import java.nio.channels.ClosedByInterruptException;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.SparkThrowable;
import org.apache.spark.network.util.JavaUtils;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.internal.SQLConf;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.Option;
import scala.collection.immutable.Seq;

/**
 * The root of a query that Comet can run. Its child is Spark's own plan, which runs if Comet fails
 * for any reason but a cancellation. So an error that users see is always Spark's.
 *
 * <p>Rows that go to other tasks, as in a write or a cache, can't be taken back, and come from
 * Spark.
 */
public final class CometQuery extends PlanWrapper {
  private static final long serialVersionUID = 1L;
  private static final Logger LOG = LoggerFactory.getLogger(CometQuery.class);

  private transient @Nullable QueryExecution execution;
  private transient boolean gaveUp;

  public CometQuery(SparkPlan sparksPlan) {
    super(sparksPlan);
  }

  static Optional<SparkPlan> around(AdaptiveSparkPlanExec planned) {
    SQLConf conf = planned.conf();
    boolean suits =
        Comet.isConfigured(planned.sparkContext().conf())
            && Boolean.parseBoolean(conf.getConfString(Comet.ENABLED, "true"))
            && PlainQuery.of(logicalPlanOf(planned))
                .filter(
                    query ->
                        !query.tables().isEmpty()
                            && query.inputBytes()
                                >= JavaUtils.byteStringAsBytes(
                                    conf.getConfString(Comet.MIN_INPUT, Comet.DEFAULT_MIN_INPUT))
                            && isPossible(query))
                .isPresent();
    return suits ? Optional.of(new CometQuery(planned)) : Optional.empty();
  }

  private static boolean isPossible(PlainQuery query) {
    Optional<String> obstacle =
        query.tables().stream()
            .filter(table -> !LocalParquet.canRead(table))
            .findFirst()
            .map(
                table ->
                    "the store, format or features of "
                        + table.location().rootPaths().mkString(", "))
            .or(() -> CometPlan.obstacleIn(query.plan()).map(Expression::toString));
    obstacle.ifPresent(reason -> LOG.info("A large query stays on Spark because of {}", reason));
    return obstacle.isEmpty();
  }

  private static LogicalPlan logicalPlanOf(AdaptiveSparkPlanExec planned) {
    return IcebergFiles.asParquet(
        planned.context().qe().optimizedPlan(), planned.context().session());
  }

  /**
   * Takes the result from a root plan of any kind. The action may be called a second time, with
   * another plan.
   */
  public static <T> T run(SparkPlan root, Function<SparkPlan, T> action) {
    return root instanceof CometQuery query
        ? query.onComet(action).orElseGet(() -> action.apply(query.wrapped))
        : action.apply(root);
  }

  /** Whether the last result came from Comet. */
  public synchronized boolean ranOnComet() {
    return execution != null;
  }

  private <T> Optional<T> onComet(Function<SparkPlan, T> action) {
    try {
      return begin()
          .map(
              query ->
                  SQLExecution.withNewExecutionId(
                      query, Option.apply("comet"), () -> action.apply(query.executedPlan())));
    } catch (Exception | LinkageError e) {
      if (isCancellation(e)) {
        throw ExceptionUtils.<RuntimeException>rethrow(e);
      }
      LOG.info("Comet gave up, and Spark runs the query", e);
      giveUp();
      return Optional.empty();
    }
  }

  private synchronized Optional<QueryExecution> begin() {
    if (gaveUp
        || (sparkContext().isLocal() && !NativeMemory.makeRoom(sparkContext().conf()))
        || CometLibrary.failureToLoad().isPresent()) {
      giveUp();
    } else if (execution == null) {
      AdaptiveSparkPlanExec planned = (AdaptiveSparkPlanExec) wrapped;
      execution =
          new CometSession(planned.context().session())
              .execute(CometPlan.of(logicalPlanOf(planned)));
    }
    return Optional.ofNullable(execution);
  }

  private synchronized void giveUp() {
    gaveUp = true;
    execution = null;
  }

  private static boolean isCancellation(Throwable failure) {
    return Thread.currentThread().isInterrupted()
        || ExceptionUtils.getThrowableList(failure).stream()
            .anyMatch(
                cause ->
                    cause instanceof InterruptedException
                        || cause instanceof InterruptedIOException
                        || cause instanceof ClosedByInterruptException
                        || (cause instanceof SparkThrowable spark
                            && "SPARK_JOB_CANCELLED".equals(spark.getCondition())));
  }

  @Override
  public InternalRow[] executeCollect() {
    return run(this, SparkPlan::executeCollect);
  }

  @Override
  public RDD<InternalRow> doExecute() {
    return wrapped.execute();
  }

  @Override
  public Partitioning outputPartitioning() {
    return wrapped.outputPartitioning();
  }

  @Override
  public Seq<SortOrder> outputOrdering() {
    return wrapped.outputOrdering();
  }

  /** Makes {@code explain} show Comet's plan once it has run. */
  @Override
  @SuppressWarnings({"rawtypes", "unchecked"})
  public synchronized Seq innerChildren() {
    return Scala.seq(execution == null ? List.of() : List.of(execution.executedPlan()));
  }
}
