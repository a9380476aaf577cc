package dev.kiln.spark.engine.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kiln.spark.JobCounter;
import dev.kiln.spark.TestSession;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(TestSession.class)
class SingleTaskTest {
  private static final String JOINED =
      "SELECT a.id % 3 AS k, count(*) FROM range(0, 90, 1, 4) a JOIN range(0, 30, 1, 2) b USING (id) GROUP BY k ORDER BY k";

  @Test
  void aSmallQueryIsOneJob() {
    assertThat(
            JobCounter.jobsOf(
                () ->
                    assertThat(Engine.SINGLE_TASK.run(JOINED).answer())
                        .containsExactly("[0,10]", "[1,10]", "[2,10]")))
        .isEqualTo(1);
  }

  @Test
  void explainShowsSparksPlan() {
    assertThat(TestSession.SPARK.sql(JOINED).queryExecution().simpleString())
        .contains("Exchange hashpartitioning", "BroadcastHashJoin");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT spark_partition_id() AS p, count(*) FROM range(0, 90, 1, 4) GROUP BY p",
        "SELECT max(r) FROM (SELECT rand(1) AS r FROM range(0, 90, 1, 4))",
        "SELECT sum(id) FROM (SELECT * FROM range(0, 90, 1, 4)) TABLESAMPLE (50 PERCENT) REPEATABLE (1)",
        "SELECT count(*) FROM range(0, 90, 1, 4) a JOIN range(9) b ON a.id < b.id",
        "SELECT sum(id) FROM range(600000)"
      })
  void aQueryThatDependsOnItsTasksOrMayBeLargeKeepsThem(String query) {
    Engine.Outcome outcome = Engine.SINGLE_TASK.run(query);
    assertThat(outcome.answer()).isEqualTo(Engine.SPARK.run(query).answer());
    assertThat(outcome.query().queryExecution().executedPlan())
        .isInstanceOf(AdaptiveSparkPlanExec.class);
  }
}
