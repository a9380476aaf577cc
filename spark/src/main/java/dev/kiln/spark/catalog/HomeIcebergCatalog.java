package dev.kiln.spark.catalog;

import dev.kiln.home.FileLocks;
import dev.kiln.home.Home;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.spark.SparkCatalog;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** The catalog {@code iceberg}: the home's own, unless the user has given it any setting. */
public final class HomeIcebergCatalog extends SparkCatalog {
  public static final String WAREHOUSE = "dbfs:/user/iceberg/warehouse";

  private static final String CACHE = "cache-enabled";

  @Override
  protected Catalog buildIcebergCatalog(String name, CaseInsensitiveStringMap options) {
    if (!options.keySet().stream().allMatch(CACHE::equals)) {
      return super.buildIcebergCatalog(name, options);
    }
    Home home = Home.fromEnvironment();
    Map<String, String> settings =
        Map.of(
            "type", "jdbc",
            "uri", "jdbc:sqlite:" + home.catalog().resolve("iceberg.db").toUri(),
            "jdbc.busy_timeout", "60000",
            "jdbc.schema-version", "V1",
            "warehouse", WAREHOUSE,
            // The default of four tries runs out when several kernels write to one table.
            "table-default.commit.retry.num-retries", "100",
            "table-default.commit.retry.min-wait-ms", "20",
            "table-default.commit.retry.max-wait-ms", "1000");
    try {
      return FileLocks.holding(
          home.run().resolve("iceberg.lock"),
          () -> super.buildIcebergCatalog(name, new CaseInsensitiveStringMap(settings)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
