package dev.kiln.spark;

import static java.util.stream.Collectors.joining;

import dev.kiln.dbfs.DbfsFileSystem;
import dev.kiln.home.Home;
import dev.kiln.home.Tokens;
import dev.kiln.home.Unchecked;
import dev.kiln.spark.catalog.Catalogs;
import dev.kiln.spark.engine.Comet;
import dev.kiln.spark.log.KernelLog;
import dev.kiln.spark.session.internal.KilnExtensions;
import dev.kiln.spark.writes.internal.WriteExtensions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * The one session of this module's tests: Kiln's settings, on a new home and a metastore in memory.
 */
public final class TestSession implements BeforeEachCallback {
  public static final Home HOME =
      Unchecked.get(
          () ->
              new Home(Files.createTempDirectory(Path.of("target").toAbsolutePath(), "home"))
                  .open());
  public static final SparkSession SPARK = Unchecked.get(TestSession::start);

  /**
   * Spark reads some settings from the thread's active session, as a kernel's cell thread has one.
   */
  @Override
  public void beforeEach(ExtensionContext test) {
    SparkSession.setActiveSession(SPARK);
  }

  /** The first column of a query's rows, as sorted text. */
  public static List<String> column(String query) {
    return SPARK.sql(query).collectAsList().stream()
        .map(row -> String.valueOf(row.get(0)))
        .sorted()
        .toList();
  }

  /** A query's rows as sorted text, such as {@code [a,1] [b,2]}. */
  public static String rows(String query) {
    return SPARK.sql(query).collectAsList().stream()
        .map(Row::toString)
        .sorted()
        .collect(joining(" "));
  }

  /** Runs statements that are separated by semicolons. */
  public static void sql(String statements) {
    Arrays.stream(statements.split(";")).filter(each -> !each.isBlank()).forEach(SPARK::sql);
  }

  private static SparkSession start() throws IOException {
    KernelLog.sendTo(HOME.logs().resolve("test.log"));
    System.setProperty("derby.stream.error.file", HOME.logs().resolve("derby.log").toString());
    Configuration hive = new Configuration(false);
    hive.set("javax.jdo.option.ConnectionURL", "jdbc:derby:memory:metastore;create=true");
    hive.set("datanucleus.schema.autoCreateAll", "true");
    SparkConf conf =
        new SparkConf()
            .setMaster("local[2]")
            .setAppName("test")
            .set("spark.ui.enabled", "false")
            .set("spark.driver.host", "127.0.0.1")
            .set("spark.authenticate", "true")
            .set("spark.authenticate.secret", Tokens.create())
            .set("spark.local.dir", HOME.run().toString())
            .set("spark.sql.artifact.isolation.enabled", "false")
            .set("spark.sql.shuffle.partitions", "2")
            .set("spark.databricks.delta.snapshotPartitions", "1")
            .set("spark.sql.extensions", String.join(",", KilnExtensions.ALL))
            .set("spark.hadoop.hive.exec.dynamic.partition.mode", "nonstrict")
            .set("spark.hadoop.hive.hmshandler.retry.attempts", "1");
    hive.forEach(setting -> conf.set("spark.hadoop." + setting.getKey(), setting.getValue()));
    Catalogs.formatSettings().forEach(conf::set);
    Catalogs.metastoreSettings(HOME, hive, HOME.run()).forEach(conf::set);
    DbfsFileSystem.settingsFor(HOME)
        .forEach((key, value) -> conf.set("spark.hadoop." + key, value));
    conf.set("spark.hadoop.fs.dbfs.impl", MortalFileSystem.class.getName());
    Comet.configure(conf);
    return WriteExtensions.createSession(new SparkContext(conf));
  }
}
