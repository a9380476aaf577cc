package dev.kiln.spark.shuffle.internal;

import dev.kiln.spark.interop.internal.PrivateFields;
import dev.kiln.spark.interop.internal.Scala;
import dev.kiln.spark.shuffle.StableHash;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.spark.Dependency;
import org.apache.spark.HashPartitioner;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.rdd.RDD;
import org.jspecify.annotations.Nullable;

/** Spark's hash partitioning, but right for keys that are or hold enums. */
public final class StablePartitioner extends HashPartitioner {
  private static final long serialVersionUID = 1L;

  private StablePartitioner(int partitions) {
    super(partitions);
  }

  @Override
  public int getPartition(@Nullable Object key) {
    return Math.floorMod(StableHash.of(key), numPartitions());
  }

  /** Takes the place of the hash partitioner in every shuffle that leads to an RDD. */
  public static void installIn(RDD<?> last) {
    Set<Integer> seen = new HashSet<>();
    Deque<RDD<?>> open = new ArrayDeque<>(List.of(last));
    while (!open.isEmpty()) {
      for (Dependency<?> dependency : Scala.list(open.remove().dependencies())) {
        if (dependency instanceof ShuffleDependency<?, ?, ?> shuffle
            && shuffle.partitioner().getClass().equals(HashPartitioner.class)) {
          PrivateFields.set(
              ShuffleDependency.class,
              shuffle,
              "partitioner",
              new StablePartitioner(shuffle.partitioner().numPartitions()));
        }
        if (seen.add(dependency.rdd().id())) {
          open.add(dependency.rdd());
        }
      }
    }
  }
}
