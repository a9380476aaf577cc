package dev.kiln.display.results;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import java.util.Optional;
import java.util.UUID;
import org.apache.spark.sql.Dataset;

/**
 * The Datasets behind a notebook's latest tables, for charts and downloads of all their rows.
 * Thread-safe.
 */
public final class Results {
  private static final int KEPT = 300;

  /** Softly, since a Dataset may hold a collection that the notebook has let go of. */
  private final Cache<String, Dataset<?>> byId =
      CacheBuilder.newBuilder().concurrencyLevel(1).maximumSize(KEPT).softValues().build();

  public String keep(Dataset<?> data) {
    String id = UUID.randomUUID().toString();
    byId.put(id, data);
    return id;
  }

  public Optional<Dataset<?>> find(String id) {
    return Optional.<Dataset<?>>ofNullable(byId.getIfPresent(id))
        .filter(data -> !data.sparkSession().sparkContext().isStopped());
  }
}
