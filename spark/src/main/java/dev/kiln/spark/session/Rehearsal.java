package dev.kiln.spark.session;

import dev.kiln.spark.engine.Comet;
import java.nio.file.Path;
import java.util.ArrayList;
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

  private static final String ON_TABLE =
      "SELECT a, count(*), sum(id) FROM t JOIN (SELECT id FROM t) USING (id) WHERE id > 1 GROUP BY a ORDER BY a";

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

  void perform(SparkSession session, Path scratch) {
    List<Runnable> steps = new ArrayList<>();
    QUERIES.forEach(query -> steps.add(() -> fetch.accept(session.sql(query))));
    String table = scratch.resolve("rehearsal").toUri().getPath();
    Runnable onTable =
        () -> {
          session.read().load("file:" + table).createOrReplaceTempView("t");
          fetch.accept(session.sql(ON_TABLE));
        };
    steps.add(
        () ->
            session
                .sql("SELECT id, string(id % 3) AS a FROM range(0, 9, 1, 2)")
                .write()
                .mode("overwrite")
                .save("file:" + table));
    steps.add(onTable);
    steps.add(() -> session.conf().set(Comet.MIN_INPUT, "0"));
    steps.add(onTable);
    steps.stream().takeWhile(step -> wanted).forEach(Runnable::run);
  }

  /** Connects the real session to its catalog, which changes nothing in it. */
  void finish(SparkSession session) {
    if (wanted) {
      session.catalog().tableExists("default.rehearsal");
    }
    if (wanted) {
      System.gc();
    }
  }
}
