package dev.kiln.spark.writes.internal;

import org.apache.spark.sql.catalyst.QueryPlanningTracker;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalog;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalogWithListener;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * To resolve a name, Spark asks whether the table exists and at once asks for it. Hive loads the
 * whole table for both, so this keeps the first answer for the second question, and no longer.
 */
class SingleLookups extends ExternalCatalogWithListener {
  private record Found(
      QueryPlanningTracker query, String database, String name, CatalogTable table) {}

  private static final ThreadLocal<@Nullable Found> FOUND = new ThreadLocal<>();

  SingleLookups(ExternalCatalog catalog) {
    super(catalog);
  }

  @Override
  public boolean tableExists(String database, String name) {
    FOUND.remove();
    Option<QueryPlanningTracker> query = QueryPlanningTracker.get();
    if (query.isDefined()) {
      try {
        FOUND.set(new Found(query.get(), database, name, super.getTable(database, name)));
        return true;
      } catch (Exception e) {
        // A table that Spark can't read exists all the same.
        return !(e instanceof NoSuchTableException) && super.tableExists(database, name);
      }
    }
    return super.tableExists(database, name);
  }

  @Override
  public CatalogTable getTable(String database, String name) {
    Found found = FOUND.get();
    FOUND.remove();
    return found != null
            && QueryPlanningTracker.get().contains(found.query())
            && found.database().equals(database)
            && found.name().equals(name)
        ? found.table()
        : super.getTable(database, name);
  }
}
