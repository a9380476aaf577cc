package dev.kiln.spark.catalog;

import java.sql.DatabaseMetaData;
import org.datanucleus.store.rdbms.adapter.DerbyAdapter;

/** DataNucleus's adapter for the home's metastore, whose template has all that it needs. */
public final class ReadyDerbyAdapter extends DerbyAdapter {
  public ReadyDerbyAdapter(DatabaseMetaData metadata) {
    super(metadata);
  }

  /**
   * The original drops and creates two functions, on which kernels that start together deadlock.
   */
  @Override
  public void initialiseDatastore(Object connection) {}
}
