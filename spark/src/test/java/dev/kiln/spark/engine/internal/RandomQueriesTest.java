package dev.kiln.spark.engine.internal;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** Holds the other engines to Spark's answers. {@code -Dkiln.queries=3000} tries more. */
class RandomQueriesTest {
  private static final int FIRST = Integer.getInteger("kiln.firstQuery", 0);
  private static final int QUERIES = Integer.getInteger("kiln.queries", 16);

  private final List<String> differences = new ArrayList<>();
  private final Set<String> triedOnComet = new TreeSet<>();

  @BeforeAll
  static void makeTable(@TempDir Path folder) {
    Engine.SPARK
        .session
        .sql(RandomQueries.rows())
        .write()
        .partitionBy("part")
        .parquet("file:" + folder + "/t");
    for (Engine engine : Engine.values()) {
      engine.session.read().parquet("file:" + folder + "/t").createOrReplaceTempView("t");
    }
  }

  @AfterEach
  void resetSettings() {
    Engine.resetAll();
  }

  @Test
  void everyEngineGivesSparksAnswer() {
    for (int seed = FIRST; seed < FIRST + QUERIES; seed++) {
      boolean ansi = seed % 3 > 0;
      Engine.setForAll("spark.sql.ansi.enabled", ansi);
      Engine.setForAll("spark.sql.session.timeZone", seed % 11 == 0 ? "America/Sao_Paulo" : "UTC");
      Engine.setForAll("spark.sql.autoBroadcastJoinThreshold", seed % 5 < 3 ? "-1" : "10m");
      Engine.setForAll("spark.comet.exec.forceShuffledHashJoin", seed % 5 > 0);
      compare("seed " + seed, new RandomQueries(seed, seed % 9 == 1 || seed % 9 == 5).query(seed));
    }
    assertThat(differences).isEmpty();
    assertThat(triedOnComet).contains("Count", "WindowExpression");
  }

  /** A form that is missing from the generator would never be compared. */
  @Test
  @EnabledIfSystemProperty(named = "kiln.queries", matches = ".+")
  void everyExpressionThatCometMayRunIsGenerated() {
    Set<String> missing = new TreeSet<>(SameAnswers.EXPRESSIONS);
    // Or a constant could overflow while the query is planned.
    Engine.setForAll("spark.sql.ansi.enabled", false);
    for (int seed = 0; seed < 2000 && !missing.isEmpty(); seed++) {
      missing.removeAll(
          expressionsOf(Engine.SPARK.session.sql(new RandomQueries(seed, false).query(seed))));
    }
    assertThat(missing).isEmpty();
  }

  private void compare(String label, String query) {
    List<String> expected = Engine.SPARK.run(query).answer();
    for (Engine engine : List.of(Engine.SINGLE_TASK, Engine.COMET)) {
      Engine.Outcome actual = engine.run(query);
      if (!actual.answer().equals(expected)) {
        differences.add(
            "%s: %s%n  SPARK %s%n  %s %s"
                .formatted(
                    label,
                    query,
                    without(expected, actual.answer()),
                    engine,
                    without(actual.answer(), expected)));
      } else if (actual.ranOnComet()) {
        triedOnComet.addAll(expressionsOf(actual.query()));
      }
    }
  }

  private static Set<String> expressionsOf(Dataset<Row> query) {
    return PlainQuery.of(query.queryExecution().optimizedPlan()).stream()
        .flatMap(PlainQuery::expressions)
        .map(part -> part.getClass().getSimpleName())
        .collect(toSet());
  }

  private static List<String> without(List<String> rows, List<String> others) {
    return rows.stream().filter(row -> !others.contains(row)).limit(2).toList();
  }
}
