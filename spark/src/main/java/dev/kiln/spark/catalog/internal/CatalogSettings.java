package dev.kiln.spark.catalog.internal;

import static java.util.Objects.requireNonNullElse;

import dev.kiln.spark.catalog.HomeIcebergCatalog;
import dev.kiln.spark.interop.internal.PrivateFields;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;
import org.apache.iceberg.spark.SparkCatalog;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.ResolvedIdentifier;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.V2CreateTablePlan;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.connector.catalog.CatalogManager;
import org.apache.spark.sql.connector.catalog.CatalogPlugin;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import scala.jdk.javaapi.CollectionConverters;
import scala.jdk.javaapi.OptionConverters;

/**
 * Makes a change to a catalog's settings take effect. Spark loads a catalog once, by name, and
 * would go on writing to the old place.
 */
public final class CatalogSettings {
  private static final String PREFIX = "spark.sql.catalog.";

  /** What Databricks calls the session's catalog. */
  private static final String DATABRICKS_NAME = "hive_metastore";

  private static final Set<String> ICEBERG =
      Set.of(SparkCatalog.class.getName(), HomeIcebergCatalog.class.getName());

  private static final Map<CatalogManager, Map<String, Map<String, String>>> LAST_SEEN =
      new WeakHashMap<>();
  private static final Set<CatalogPlugin> OUTDATED = Collections.newSetFromMap(new WeakHashMap<>());

  private CatalogSettings() {}

  /** Forgets each loaded catalog whose settings differ from those at the last call. */
  public static synchronized void refresh(SparkSession session) {
    Map<String, Map<String, String>> now = new HashMap<>();
    CollectionConverters.asJava(session.conf().getAll())
        .forEach(
            (key, value) -> {
              if (key.startsWith(PREFIX)) {
                String name = key.substring(PREFIX.length()).split("\\.", 2)[0];
                now.computeIfAbsent(name, unused -> new HashMap<>()).put(key, value);
              }
            });
    now.remove("spark_catalog");
    now.forEach((name, settings) -> turnOffIcebergCache(session, name, settings));

    CatalogManager manager = session.sessionState().catalogManager();
    if (!now.containsKey(DATABRICKS_NAME) && !LAST_SEEN.containsKey(manager)) {
      loadedBy(manager).put(DATABRICKS_NAME, manager.v2SessionCatalog());
    }
    Map<String, Map<String, String>> before = requireNonNullElse(LAST_SEEN.put(manager, now), now);
    before.forEach(
        (name, settings) -> {
          if (!settings.equals(now.get(name))) {
            unload(manager, name);
          }
        });
    if (now.containsKey(DATABRICKS_NAME) && !before.containsKey(DATABRICKS_NAME)) {
      loadedBy(manager).remove(DATABRICKS_NAME);
    }
  }

  /** Refuses a write that was aimed at a catalog before its settings changed. */
  public static synchronized void refuseOutdated(LogicalPlan plan) {
    Optional<CatalogPlugin> outdated = targetOf(plan).filter(OUTDATED::contains);
    if (outdated.isPresent()) {
      throw new IllegalStateException(
          "The settings of the catalog "
              + outdated.get().name()
              + " have just changed, and nothing was written. Run this again to use them.");
    }
  }

  private static Optional<CatalogPlugin> targetOf(LogicalPlan plan) {
    if (plan instanceof V2WriteCommand write
        && write.table() instanceof DataSourceV2Relation table) {
      return OptionConverters.toJava(table.catalog());
    }
    return plan instanceof V2CreateTablePlan create
            && create.name() instanceof ResolvedIdentifier name
        ? Optional.of(name.catalog())
        : Optional.empty();
  }

  /** Iceberg's cache would hide other kernels' commits for as long as a table is in use. */
  private static void turnOffIcebergCache(
      SparkSession session, String name, Map<String, String> settings) {
    String key = PREFIX + name + ".cache-enabled";
    if (ICEBERG.contains(settings.getOrDefault(PREFIX + name, ""))
        && settings.putIfAbsent(key, "false") == null) {
      session.conf().set(key, "false");
    }
  }

  private static void unload(CatalogManager manager, String name) {
    synchronized (manager) {
      loadedBy(manager).remove(name).foreach(OUTDATED::add);
    }
  }

  @SuppressWarnings("unchecked")
  private static scala.collection.mutable.Map<String, CatalogPlugin> loadedBy(
      CatalogManager manager) {
    return (scala.collection.mutable.Map<String, CatalogPlugin>)
        PrivateFields.get(CatalogManager.class, manager, "catalogs");
  }
}
