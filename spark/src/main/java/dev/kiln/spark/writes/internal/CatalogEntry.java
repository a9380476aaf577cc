package dev.kiln.spark.writes.internal;

import dev.kiln.spark.interop.internal.Scala;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalog;
import org.apache.spark.sql.execution.datasources.PartitioningUtils;
import scala.jdk.javaapi.OptionConverters;

/**
 * A database, a table of it, or a partition of that.
 *
 * @param table empty for a database
 * @param partition empty for a database or a table
 */
record CatalogEntry(String database, String table, Map<String, String> partition) {
  static CatalogEntry ofTable(String database, String table) {
    return new CatalogEntry(database, table, Map.of());
  }

  static CatalogEntry of(CatalogTable table) {
    return ofTable(table.database(), table.identifier().table());
  }

  /**
   * The partition that a folder such as {@code a=1/b=2} stands for. Hive writes the names in lower
   * case.
   */
  static CatalogEntry ofPartitionIn(String folder, CatalogTable table) {
    Map<String, String> values = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    values.putAll(Scala.map(PartitioningUtils.parsePathFragment(folder)));
    return new CatalogEntry(
        table.database(),
        table.identifier().table(),
        Scala.list(table.partitionColumnNames()).stream()
            .filter(values::containsKey)
            .collect(Collectors.toMap(column -> column, values::get)));
  }

  /** Its folder, or empty if the catalog has no such entry. */
  Optional<Path> locationIn(ExternalCatalog catalog) {
    if (table.isEmpty()) {
      return catalog.databaseExists(database)
          ? Optional.of(new Path(catalog.getDatabase(database).locationUri()))
          : Optional.empty();
    }
    if (!catalog.tableExists(database, table)) {
      return Optional.empty();
    }
    return partition.isEmpty()
        ? OptionConverters.toJava(catalog.getTable(database, table).storage().locationUri())
            .map(Path::new)
        : OptionConverters.toJava(catalog.getPartitionOption(database, table, Scala.map(partition)))
            .map(found -> new Path(found.location()));
  }
}
