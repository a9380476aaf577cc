package dev.kiln.spark.engine.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Holds the other engines to Spark's answers. {@code -Dkiln.queries=3000} tries more. */
class RandomQueriesTest {
  private static final int FIRST = Integer.getInteger("kiln.firstQuery", 0);
  private static final int QUERIES = Integer.getInteger("kiln.queries", 42);

  @Test
  void everyEngineGivesSparksAnswer(@TempDir Path folder) {
    Engine.SPARK
        .session
        .sql(RandomQueries.rows())
        .write()
        .partitionBy("part")
        .parquet("file:" + folder + "/t");
    for (Engine engine : Engine.values()) {
      engine.session.read().parquet("file:" + folder + "/t").createOrReplaceTempView("t");
    }
    List<String> differences = new ArrayList<>();
    Set<String> untried = new TreeSet<>(SameAnswers.EXPRESSIONS);
    int onComet = 0;
    for (int seed = FIRST; seed < FIRST + QUERIES; seed++) {
      boolean ansi = seed % 3 > 0;
      Engine.setForAll("spark.sql.ansi.enabled", ansi);
      Engine.setForAll("spark.sql.session.timeZone", seed % 11 == 0 ? "America/Sao_Paulo" : "UTC");
      Engine.setForAll("spark.sql.autoBroadcastJoinThreshold", seed % 5 < 2 ? "-1" : "10m");
      String query = new RandomQueries(seed, ansi && seed % 9 < 3).query(seed);
      Engine.Outcome actual = Engine.COMET.run(query);
      boolean wasComet = !actual.answer().contains("failed") && actual.ranOnComet();
      if (!wasComet && Boolean.getBoolean("quick")) continue;
      List<String> expected = Engine.SPARK.run(query).answer();
      if (wasComet) {
        onComet++;
        PlainQuery.of(actual.query().queryExecution().optimizedPlan())
            .orElseThrow()
            .expressions()
            .forEach(part -> untried.remove(part.getClass().getSimpleName()));
      }
      List<String> answer = actual.answer();
      if (!answer.equals(expected)) {
        differences.add(
            "%d ansi=%s %s%n   Spark %s%n   Comet %s"
                .formatted(
                    seed, ansi, query, without(expected, answer), without(answer, expected)));
        System.out.println("DIFF " + differences.get(differences.size() - 1));
      }
    }
    System.out.println("DONE " + onComet + " " + untried);
    assertThat(differences).isEmpty();
  }

  private static List<String> without(List<String> rows, List<String> others) {
    return rows.stream().filter(row -> !others.contains(row)).limit(2).toList();
  }
}
