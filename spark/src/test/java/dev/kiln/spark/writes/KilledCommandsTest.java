package dev.kiln.spark.writes;

import static dev.kiln.spark.TestSession.HOME;
import static dev.kiln.spark.TestSession.SPARK;
import static dev.kiln.spark.TestSession.column;
import static dev.kiln.spark.TestSession.sql;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.kiln.home.Unchecked;
import dev.kiln.spark.MortalFileSystem;
import dev.kiln.spark.TestSession;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Kills each command that moves or deletes a table's files, and expects the table as it was before
 * or after. It tries one point in each, or all with {@code -Dkiln.everyKillPoint=true}.
 */
@ExtendWith(TestSession.class)
class KilledCommandsTest {
  private static final int POINTS_PER_COMMAND = 1;
  private static final AtomicInteger DATABASES = new AtomicInteger();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      USING parquet                    | INSERT INTO a VALUES (3, 3), (4, 4)                        | a=1,2,3,4
      USING parquet                    | INSERT OVERWRITE a VALUES (3, 3), (4, 4)                   | a=3,4
      USING parquet PARTITIONED BY (P) | INSERT OVERWRITE a VALUES (3, 2), (4, 4)                   | a=3,4
      USING parquet PARTITIONED BY (P) | dynamic INSERT OVERWRITE a VALUES (3, 2), (4, 4)           | a=1,3,4
      USING parquet                    | ALTER TABLE a RENAME TO b                                  | b=1,2
      USING parquet PARTITIONED BY (P) | ALTER TABLE a RENAME TO b                                  | b=1,2
      USING parquet                    | DROP TABLE a                                               | ''
      USING parquet                    | DROP DATABASE {} CASCADE                                   | ''
      USING parquet                    | TRUNCATE TABLE a                                           | a=
      USING parquet PARTITIONED BY (P) | ALTER TABLE a DROP PARTITION (p = 1)                       | a=2
      USING parquet PARTITIONED BY (P) | ALTER TABLE a PARTITION (p = 1) RENAME TO PARTITION (p = 5) | a=1,2
      USING parquet                    | CREATE TABLE b USING json PARTITIONED BY (p) AS SELECT * FROM a | a=1,2 b=1,2
      USING parquet                    | saveAsTable                                                | a=3,4
      STORED AS TEXTFILE               | INSERT OVERWRITE a VALUES (3, 3), (4, 4)                   | a=3,4
      STORED AS TEXTFILE PARTITIONED BY (P) | INSERT OVERWRITE a VALUES (3, 2), (4, 4)              | a=1,3,4
      """)
  void aTableIsWholeAfterAKill(String kind, String command, String after) throws IOException {
    int changes = runAndKillAt(Integer.MAX_VALUE, kind, command, List.of(after));
    List<Integer> points =
        IntStream.rangeClosed(1, changes).boxed().collect(Collectors.toCollection(ArrayList::new));
    assertThat(points).isNotEmpty();
    Collections.shuffle(points, new Random(1));
    for (int point :
        Boolean.getBoolean("kiln.everyKillPoint")
            ? points
            : points.subList(0, Math.min(changes, POINTS_PER_COMMAND))) {
      runAndKillAt(point, kind, command, List.of("a=1,2", after));
    }
  }

  private static int runAndKillAt(int point, String kind, String command, List<String> allowed)
      throws IOException {
    String database = "killed" + DATABASES.incrementAndGet();
    sql(
        "CREATE DATABASE %s; USE %1$s; CREATE TABLE a (n INT, P INT) %s; INSERT INTO a VALUES (1, 1), (2, 2)"
            .formatted(database, kind));
    File journal = HOME.pendingChanges().toFile();
    File atDeath = HOME.run().resolve(database).toFile();
    MortalFileSystem.dieAt(
        point, () -> Unchecked.run(() -> FileUtils.copyDirectory(journal, atDeath)));
    Throwable failure = catchThrowable(() -> run(command.replace("{}", database)));
    int changes = MortalFileSystem.revive();

    if (point <= changes) {
      // A dead process would have changed its journal no more.
      FileUtils.deleteDirectory(journal);
      FileUtils.copyDirectory(atDeath, journal);
      for (File entry : journal.listFiles()) {
        // Under a name that this process doesn't know as one that it has failed at.
        Files.move(
            entry.toPath(), entry.toPath().resolveSibling(entry.getName().replace(".", "dead.")));
      }
    } else {
      assertThat(failure).isNull();
    }
    sql("USE default");

    String found = stateOf(database);
    assertThat(found).as("killed at change %d", point).isIn(allowed);
    assertThat(journal.list((folder, name) -> name.endsWith(".json"))).isEmpty();
    // Nothing is left to be taken for a later write's rows, or to be in the way of a new table.
    sql("CREATE DATABASE IF NOT EXISTS " + database);
    for (String name : List.of("a", "b")) {
      String table = database + "." + name;
      if (SPARK.catalog().tableExists(table)) {
        long rows = SPARK.table(table).count();
        sql("INSERT INTO " + table + " VALUES (7, 1), (8, 4), (9, 5)");
        assertThat(SPARK.table(table).count()).as("killed at change %d", point).isEqualTo(rows + 3);
      } else {
        assertThat(HOME.dbfs().resolve("user/hive/warehouse/" + database + ".db/" + name))
            .as("killed at change %d", point)
            .doesNotExist();
      }
    }
    return changes;
  }

  private static void run(String command) {
    SPARK
        .conf()
        .set(
            "spark.sql.sources.partitionOverwriteMode",
            command.startsWith("dynamic") ? "dynamic" : "static");
    try {
      if (command.equals("saveAsTable")) {
        SPARK
            .sql("SELECT * FROM VALUES (3, 3), (4, 4) t(n, p)")
            .write()
            .format("json")
            .mode("overwrite")
            .saveAsTable("a");
      } else {
        sql(command.replaceFirst("^dynamic", ""));
      }
    } finally {
      SPARK.conf().unset("spark.sql.sources.partitionOverwriteMode");
    }
  }

  private static String stateOf(String database) {
    if (!column("SHOW DATABASES").contains(database)) {
      return "";
    }
    return SPARK.sql("SHOW TABLES IN " + database).collectAsList().stream()
        .map(row -> row.getString(1))
        .sorted()
        .map(
            name -> name + "=" + String.join(",", column("SELECT n FROM " + database + "." + name)))
        .collect(joining(" "));
  }
}
