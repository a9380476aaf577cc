package dev.kiln.spark.tasks;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.MapMaker;
import dev.kiln.spark.tasks.internal.Executors;
import java.io.Serializable;
import java.lang.constant.Constable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.util.AccumulatorV2;
import org.jspecify.annotations.Nullable;

/**
 * Copies objects as they are now, so that no later change shows in them. What Spark shares between
 * driver and tasks stays itself.
 */
public final class FrozenCopies {
  /**
   * Copies that are in use, by digest. A large value is then held, and sent, once for all uses of a
   * function.
   */
  private static final Map<String, List<@Nullable Object>> IN_USE =
      new MapMaker().weakValues().makeMap();

  private record Shared(int index, int identity) implements Serializable {}

  private FrozenCopies() {}

  /**
   * Objects that they share, the copies share too. If they can't be serialized, they are returned
   * as they are.
   */
  @SuppressWarnings("unchecked")
  public static List<@Nullable Object> of(List<@Nullable Object> originals, ClassLoader loader) {
    List<Object> shared = new ArrayList<>();
    Parcel parcel =
        Parcel.of(
            "",
            new ArrayList<>(originals),
            part -> {
              if (!(part instanceof AccumulatorV2
                  || part instanceof Broadcast
                  || Parcel.isDriverOnly(part))) {
                return part;
              }
              Object original =
                  part instanceof AccumulatorV2<?, ?> copy ? Executors.registeredAs(copy) : part;
              shared.add(original);
              return new Shared(shared.size() - 1, System.identityHashCode(original));
            });
    if (parcel.refusal() != null) {
      return originals;
    }
    return IN_USE.computeIfAbsent(
        parcel.digest(),
        unused ->
            (List<@Nullable Object>)
                requireNonNull(
                    parcel.open(
                        loader,
                        part -> part instanceof Shared kept ? shared.get(kept.index()) : part)));
  }

  static boolean canChange(@Nullable Object value) {
    return !(value == null
        || value instanceof Constable
        || value instanceof AccumulatorV2
        || value instanceof Broadcast);
  }
}
