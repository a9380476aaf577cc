package dev.kiln.spark.engine.internal;

import dev.kiln.spark.interop.internal.Scala;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.comet.CometSparkSessionExtensions;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.QueryPlanningTracker;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.CommandExecutionMode;
import org.apache.spark.sql.execution.QueryExecution;
import scala.Option;
import scala.jdk.javaapi.OptionConverters;

/** A session with Comet's rules, for one query of a notebook's session, which never has them. */
public final class CometSession extends SparkSession {
  private static final long serialVersionUID = 1L;

  private static final Map<String, String> SETTINGS =
      Map.of(
          // The driver of a cluster runs no tasks, and so has no off-heap memory.
          "spark.comet.exec.onHeap.enabled",
          "true",
          "spark.comet.exec.strictFloatingPoint",
          "true",
          // The fair pool gives each operator an equal part, however little the others need.
          "spark.comet.exec.memoryPool",
          "greedy_unified",
          // Only where the table that it builds fits in memory. Other joins sort, and can spill.
          "spark.comet.exec.forceShuffledHashJoin",
          "true",
          // Rows never pass from Spark to Comet, which would replace bytes that aren't UTF-8.
          "spark.comet.shuffle.mode",
          "native",
          "spark.comet.convert.broadcastBuildSide.enabled",
          "false",
          "spark.comet.convert.oneRowRelation.enabled",
          "false");

  private final transient SparkSession owner;

  CometSession(SparkSession owner) {
    super(
        owner.sparkContext(),
        Option.apply(owner.sharedState()),
        Option.empty(),
        withComet(),
        settingsOf(owner),
        Scala.map(Map.<String, String>of()));
    this.owner = owner;
  }

  /** The session that the calling thread works for. */
  public static Optional<org.apache.spark.sql.SparkSession> activeOwner() {
    return OptionConverters.toJava(org.apache.spark.sql.SparkSession.getActiveSession())
        .map(active -> active instanceof CometSession comet ? comet.owner : active);
  }

  /** The execution of a plan that the owner has analyzed and optimized. */
  QueryExecution execute(LogicalPlan optimized) {
    return new QueryExecution(
        this,
        optimized,
        new QueryPlanningTracker(Option.empty()),
        CommandExecutionMode.SKIP(),
        QueryExecution.determineShuffleCleanupMode(owner.sessionState().conf()),
        false) {
      @Override
      public LogicalPlan analyzed() {
        return optimized;
      }

      @Override
      public LogicalPlan optimizedPlan() {
        return optimized;
      }
    };
  }

  private static SparkSessionExtensions withComet() {
    SparkSessionExtensions extensions = new SparkSessionExtensions();
    new CometSparkSessionExtensions().apply(extensions);
    return extensions;
  }

  private static scala.collection.immutable.Map<String, String> settingsOf(SparkSession owner) {
    Map<String, String> settings = new HashMap<>(SETTINGS);
    settings.putAll(Scala.map(owner.conf().getAll()));
    return Scala.map(settings);
  }
}
