package dev.kiln.spark.session;

import dev.kiln.dbfs.HadoopSettings;
import dev.kiln.home.Home;
import dev.kiln.home.Redactor;
import dev.kiln.spark.catalog.internal.CatalogSettings;
import dev.kiln.spark.session.internal.SettingsInfo;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.spark.sql.SparkSession;
import scala.Option;

/** Settings that a cell asks for when Spark is running already: applied, or else refused. */
public final class LateSettings {
  private static final Pattern READ_AT_START =
      Pattern.compile(
          "spark\\.(master|(driver|executor|executorEnv|ui|local|memory|shuffle|kubernetes|yarn|kryo\\w*)\\..*|sql\\.catalog\\.spark_catalog.*)"
              + "|(spark\\.(hadoop\\.)?)?(hive\\.metastore|javax\\.jdo|datanucleus)\\..*|spark\\.hadoop\\.fs\\.defaultFS");

  private LateSettings() {}

  /** Applies all of the settings, or none if one of them can't take effect. */
  public static void apply(SparkSession session, Map<String, String> wanted, Home home) {
    Redactor.PROCESS.addSettings(wanted);
    if (wanted.containsKey("spark.remote") || wanted.containsKey("spark.connect.remote")) {
      throw new IllegalStateException(
          "Kiln has no Spark Connect client, so remote(...) and spark.remote can't be used. For a cluster, set spark.master in "
              + home.sparkDefaultsFile());
    }
    Map<String, String> changes = new TreeMap<>(wanted);
    changes.remove("spark.app.name");
    changes
        .entrySet()
        .removeIf(setting -> holdsAlready(session, setting.getKey(), setting.getValue()));
    changes.forEach(
        (key, value) -> {
          if (SettingsInfo.isReadAtStart(key) || READ_AT_START.matcher(key).matches()) {
            throw new IllegalStateException(
                "Spark is running already, so %s can't become %s. Put the line `%s %s` in %s and restart the kernel."
                    .formatted(key, value, key, value, home.sparkDefaultsFile()));
          }
        });
    changes.forEach(
        (key, value) -> {
          if (key.startsWith(HadoopSettings.SPARK_PREFIX)) {
            session
                .sparkContext()
                .hadoopConfiguration()
                .set(key.substring(HadoopSettings.SPARK_PREFIX.length()), value);
          }
          session.conf().set(key, value);
        });
    CatalogSettings.refresh(session);
  }

  private static boolean holdsAlready(SparkSession session, String key, String value) {
    Option<String> set = session.conf().getAll().get(key);
    String current = set.isDefined() ? set.get() : SettingsInfo.defaultOf(key).orElse("");
    return switch (key) {
      case "spark.master" ->
          current.equals(value) || (Masters.isLocal(current) && Masters.isLocal(value));
      case "spark.sql.extensions" ->
          List.of(current.split(",")).containsAll(List.of(value.split("\\s*,\\s*")));
      case "spark.driver.host", "spark.driver.bindAddress" ->
          current.equals(value)
              || (value.matches("localhost|127\\.0\\.0\\.1") && session.sparkContext().isLocal());
      default -> current.equals(value);
    };
  }
}
