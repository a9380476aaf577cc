package dev.kiln.spark.tasks;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.Serializable;
import java.lang.ref.SoftReference;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.spark.api.plugin.PluginContext;
import org.jspecify.annotations.Nullable;

/** On an executor: fetches variables from the driver, and keeps the large ones. Thread-safe. */
final class Deliveries {
  private static final int KEPT_LARGE_VALUES = 16;

  private final PluginContext driver;

  /** By digest, the least recently used first. */
  private final Map<String, SoftReference<Object>> large = new LinkedHashMap<>(16, 0.75f, true);

  Deliveries(PluginContext driver) {
    this.driver = driver;
  }

  static Object ask(PluginContext driver, Serializable question) throws IOException {
    try {
      return driver.ask(question);
    } catch (Exception e) {
      throw new IOException("The notebook's kernel didn't answer this executor", e);
    }
  }

  Shipment shipment(NotebookPlugin.VariableRequest variable) throws IOException {
    return (Shipment) ask(driver, variable);
  }

  synchronized @Nullable Object value(
      NotebookPlugin.VariableRequest variable, Shipment.Large shipment)
      throws IOException, ClassNotFoundException {
    SoftReference<Object> reference = large.get(shipment.digest());
    Object kept = reference == null ? null : reference.get();
    if (kept == null) {
      byte[] bytes = (byte[]) ask(driver, new NotebookPlugin.BytesRequest(variable));
      // An accumulator joins the task that unpacks it, so each task must do that itself.
      kept = shipment.hasAccumulator() ? bytes : requireNonNull(Shipment.unpack(bytes));
      large.put(shipment.digest(), new SoftReference<>(kept));
      if (large.size() > KEPT_LARGE_VALUES) {
        large.remove(large.keySet().iterator().next());
      }
    }
    return shipment.hasAccumulator() ? Shipment.unpack((byte[]) kept) : kept;
  }

  /** Drops a value that a task has changed. */
  synchronized void forget(Shipment.Large shipment) {
    large.remove(shipment.digest());
  }
}
