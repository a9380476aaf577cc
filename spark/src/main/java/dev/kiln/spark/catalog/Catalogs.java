package dev.kiln.spark.catalog;

import dev.kiln.home.FileLocks;
import dev.kiln.home.Home;
import dev.kiln.spark.writes.internal.StagedCommit;
import java.io.IOException;
import java.net.URL;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;

/** The settings that give a session its tables: the metastore, Delta and Iceberg. */
public final class Catalogs {
  private static final String URL = "javax.jdo.option.ConnectionURL";
  private static final String DRIVER = "javax.jdo.option.ConnectionDriverName";

  private Catalogs() {}

  public static Map<String, String> formatSettings() {
    Map<String, String> settings = new HashMap<>();
    settings.put(
        "spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog");
    // As on Databricks. Readers of a Delta table never see a write that is under way.
    settings.put("spark.sql.sources.default", "delta");
    // Otherwise Delta's parser loses :name parameters.
    settings.put("spark.sql.legacy.parameterSubstitution.constantsOnly", "true");
    for (String scheme : List.of("dbfs", "file", "s3a")) {
      settings.put("spark.delta.logStore." + scheme + ".impl", SharedLogStore.class.getName());
    }
    settings.put("spark.sql.sources.commitProtocolClass", StagedCommit.class.getName());
    // These caches would hide what other kernels write.
    settings.put("spark.sql.filesourceTableRelationCacheSize", "0");
    settings.put("spark.sql.hive.filesourcePartitionFileCacheSize", "0");
    settings.put("spark.sql.catalog.iceberg", HomeIcebergCatalog.class.getName());
    return settings;
  }

  /**
   * The settings for the metastore: the home's own, unless the user names another.
   *
   * @param user the user's Hadoop and Hive settings
   */
  public static Map<String, String> metastoreSettings(Home home, Configuration user, Path scratch)
      throws IOException {
    Map<String, String> hive = new HashMap<>();
    // Hive would put these in DBFS and in the shared /tmp.
    hive.put("hive.exec.scratchdir", "file:" + scratch.resolve("hive"));
    hive.put("hive.exec.local.scratchdir", scratch.resolve("hive-local").toString());
    hive.put("hive.downloaded.resources.dir", scratch.resolve("hive-resources").toString());
    hive.put("hive.metastore.schema.verification", "false");
    boolean remote = !user.getTrimmed("hive.metastore.uris", "").isEmpty();
    String url = user.getTrimmed(URL, "");
    if (!remote && url.isEmpty()) {
      hive.put(URL, MetastoreDriver.URL);
      hive.put(DRIVER, MetastoreDriver.class.getName());
      hive.put("datanucleus.rdbms.datastoreAdapterClassName", ReadyDerbyAdapter.class.getName());
      // A pool would hand out dead connections after the service's restart.
      hive.put("datanucleus.connectionPoolingType", "HikariCP");
      hive.put("hive.hmshandler.retry.interval", "500ms");
    } else if (!remote && url.startsWith("jdbc:postgresql:")) {
      String driver = user.get(DRIVER, "org.postgresql.Driver");
      hive.put(DRIVER, driver);
      FileLocks.run(
          home.run().resolve("schema.lock"),
          () ->
              MetastoreSchema.ensure(
                  url,
                  driver,
                  user.get("javax.jdo.option.ConnectionUserName", ""),
                  user.get("javax.jdo.option.ConnectionPassword", "")));
    }

    Map<String, String> settings = new HashMap<>(Map.of("spark.sql.catalogImplementation", "hive"));
    hive.forEach((key, value) -> settings.put("spark.hadoop." + key, user.get(key, value)));
    settings.put(
        "spark.sql.warehouse.dir",
        user.get("hive.metastore.warehouse.dir", "dbfs:/user/hive/warehouse"));
    return settings;
  }
}
