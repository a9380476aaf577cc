package dev.kiln.spark.session.internal;

import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.spark.internal.config.ConfigEntry;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.internal.SQLConf;
import scala.jdk.javaapi.CollectionConverters;

/** What Spark knows about its settings, and its public API doesn't tell. */
public final class SettingsInfo {
  private SettingsInfo() {}

  public static Map<String, String> optionsOf(SparkSession.Builder builder) {
    return new TreeMap<>(CollectionConverters.asJava(builder.options()));
  }

  /** Whether Spark knows the setting as one that is read once, at start. */
  public static boolean isReadAtStart(String key) {
    return SQLConf.isStaticConfigKey(key)
        || (ConfigEntry.findEntry(key) != null && !new SQLConf().isModifiable(key));
  }

  public static Optional<String> defaultOf(String key) {
    return Optional.ofNullable(ConfigEntry.findEntry(key)).map(ConfigEntry::defaultValueString);
  }
}
