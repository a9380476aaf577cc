package dev.kiln.spark.engine.internal;

import dev.kiln.spark.TestSession;
import dev.kiln.spark.engine.Comet;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** The ways to run a query, each in a session of its own. */
@SuppressWarnings("ImmutableEnumChecker")
enum Engine {
  SPARK("false", "0"),
  SINGLE_TASK("false", "4m"),
  COMET("true", "0");

  final SparkSession session = TestSession.SPARK.newSession();

  Engine(String comet, String singleTask) {
    session.conf().set(Comet.ENABLED, comet);
    session.conf().set(Comet.MIN_INPUT, "0");
    session.conf().set("spark.kiln.singleTask.maxInputSize", singleTask);
    reset();
    session.conf().set("spark.sql.datetime.java8API.enabled", "true");
  }

  /** A query's rows as text, sorted unless the query sorts them, or else its error's class. */
  record Outcome(List<String> answer, Dataset<Row> query) {
    boolean ranOnComet() {
      return !answer.contains("failed")
          && query.queryExecution().executedPlan() instanceof CometQuery comet
          && comet.ranOnComet();
    }
  }

  Outcome run(String sql) {
    SparkSession.setActiveSession(session);
    Dataset<Row> query = session.sql(sql);
    try {
      Stream<String> rows = query.collectAsList().stream().map(Row::toString);
      return new Outcome(
          (sql.matches(".* ORDER BY [^()]*") ? rows : rows.sorted()).toList(), query);
    } catch (Exception e) {
      return new Outcome(
          List.of(
              "failed",
              e instanceof SparkThrowable spark
                  ? String.valueOf(spark.getCondition())
                  : e.toString()),
          query);
    }
  }

  static void setForAll(String key, Object value) {
    Arrays.stream(values()).forEach(engine -> engine.session.conf().set(key, value.toString()));
  }

  static void resetAll() {
    Arrays.stream(values()).forEach(Engine::reset);
  }

  private void reset() {
    session.conf().set("spark.sql.session.timeZone", "UTC");
    Stream.of(
            "spark.sql.ansi.enabled",
            "spark.sql.autoBroadcastJoinThreshold",
            "spark.comet.exec.forceShuffledHashJoin")
        .forEach(session.conf()::unset);
  }
}
