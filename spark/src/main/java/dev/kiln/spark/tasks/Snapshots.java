package dev.kiln.spark.tasks;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/**
 * On the driver: what the shared fields held as each running job started. A value is serialized
 * when a task first asks for it, and once for the job. Thread-safe.
 */
public final class Snapshots {
  public static final Snapshots DRIVER = new Snapshots();

  /** The job property that names a job's snapshot. */
  public static final String PROPERTY = "kiln.snapshot";

  private record Snapshot(
      Map<Integer, Optional<Object>> values, Map<Integer, Shipment.Packed> packed) {}

  private final Map<Integer, SharedField> fields = new ConcurrentHashMap<>();
  private final AtomicInteger registered = new AtomicInteger();
  private final Set<String> initializedClasses = ConcurrentHashMap.newKeySet();
  private final Map<String, Snapshot> byId = new ConcurrentHashMap<>();
  private final AtomicLong taken = new AtomicLong();

  private Snapshots() {}

  /** Notes the fields' values, by reference, and returns the snapshot's id. */
  public String take() {
    Map<Integer, Optional<Object>> values = new HashMap<>();
    fields.values().removeIf(field -> field.loader().refersTo(null));
    fields.forEach(
        (id, field) -> {
          if (field.isVariable()
              || (!field.isFinal() && initializedClasses.contains(field.owner()))) {
            values.put(id, Optional.ofNullable(field.read()));
          }
        });
    String id = String.valueOf(taken.incrementAndGet());
    byId.put(id, new Snapshot(values, new ConcurrentHashMap<>()));
    return id;
  }

  /** Serializes every value now, for a job during which the notebook may change them in place. */
  public void packAll(String snapshot) {
    requireNonNull(byId.get(snapshot)).values().keySet().forEach(field -> packed(snapshot, field));
  }

  public void release(String snapshot) {
    byId.remove(snapshot);
  }

  int register(SharedField field) {
    int id = registered.getAndIncrement();
    fields.put(id, field);
    return id;
  }

  void initialized(String className) {
    initializedClasses.add(className);
  }

  Shipment.Packed packed(String snapshotId, int fieldId) {
    // A stage that two jobs share can outlive the job whose snapshot it names.
    Snapshot snapshot = byId.getOrDefault(snapshotId, new Snapshot(Map.of(), new HashMap<>()));
    return snapshot
        .packed()
        .computeIfAbsent(
            fieldId,
            unused -> {
              SharedField field = fields.get(fieldId);
              if (field == null) {
                return Shipment.refused("This task reads a variable of a notebook that has ended.");
              }
              Optional<Object> noted = snapshot.values().get(fieldId);
              return Shipment.pack(field, noted == null ? field.read() : noted.orElse(null));
            });
  }
}
