package dev.kiln.spark.session;

import java.util.List;
import java.util.function.Consumer;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Work for a kernel that nobody waits for yet. It runs in a Spark application of its own, and
 * leaves nothing behind but loaded and compiled classes. Thread-safe.
 */
public final class Rehearsal {

  private static final List<String> QUERIES =
      List.of(
          "SELECT max(id), count(*) FROM range(1000)",
          "SELECT id % 3 AS a, avg(id) AS b, concat('x', id % 3) FROM range(50) WHERE id > 1 GROUP BY a ORDER BY b",
          "SELECT *, row_number() OVER (PARTITION BY a ORDER BY id) FROM VALUES (1, 'x') t(a, b) JOIN range(3) ON a = id");

  private final Consumer<Dataset<Row>> fetch;
  private volatile boolean wanted;

  /**
   * Makes a rehearsal. One that is not wanted does nothing.
   *
   * @param fetch runs a query as a cell that shows it would
   */
  public Rehearsal(boolean wanted, Consumer<Dataset<Row>> fetch) {
    this.wanted = wanted;
    this.fetch = fetch;
  }

  /** Someone is waiting now, so no further step begins. */
  public void end() {
    wanted = false;
  }

  boolean isWanted() {
    return wanted;
  }

  void perform(SparkSession session) {
    for (String query : QUERIES) {
      if (wanted) {
        fetch.accept(session.sql(query));
      }
    }
  }

  /** Connects the real session to its catalog, which changes nothing in it. */
  void finish(SparkSession session) {
    if (wanted) {
      session.catalog().databaseExists("default");
    }
    if (wanted) {
      System.gc();
    }
  }
}
