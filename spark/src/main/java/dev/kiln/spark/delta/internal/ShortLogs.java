package dev.kiln.spark.delta.internal;

import dev.kiln.spark.interop.internal.Plans;
import dev.kiln.spark.interop.internal.Scala;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.spark.Dependency;
import org.apache.spark.SparkContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Repartition;
import org.apache.spark.sql.catalyst.plans.logical.RepartitionByExpression;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.delta.DeltaLogFileIndex;
import org.apache.spark.sql.execution.datasources.FilePartition;
import org.apache.spark.sql.execution.datasources.FileScanRDD;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.internal.SQLConf;

/**
 * Replays a short Delta log in one task, and interpreted. An action has over a hundred fields, and
 * generating the code for them takes far longer than a few hundred actions do.
 */
public final class ShortLogs {
  private static final long MAX_BYTES = 256 << 10;

  private ShortLogs() {}

  /** Delta's first shuffle brings each file's actions together, and one partition does that too. */
  static LogicalPlan withoutShuffle(LogicalPlan plan) {
    return plan instanceof RepartitionByExpression shuffle
            && !shuffle.child().containsPattern(TreePattern.REPARTITION_OPERATION())
            && isShortLog(shuffle)
        ? new Repartition(1, false, shuffle.child())
        : plan.containsPattern(TreePattern.REPARTITION_OPERATION())
            ? plan.mapChildren(ShortLogs::withoutShuffle)
            : plan;
  }

  private static boolean isShortLog(LogicalPlan plan) {
    List<LogicalPlan> leaves = Scala.list(plan.collectLeaves());
    return leaves.stream()
            .allMatch(
                leaf ->
                    Plans.filesOf(leaf)
                        .filter(files -> files.location() instanceof DeltaLogFileIndex)
                        .isPresent())
        && leaves.stream().mapToLong(leaf -> leaf.stats().sizeInBytes().longValue()).sum()
            <= MAX_BYTES;
  }

  /** Submits the job for an RDD. */
  public static <T> T submit(SparkContext context, RDD<?> rdd, Supplier<T> job) {
    if (!readsOnlyShortLog(rdd)) {
      return job.get();
    }
    String key = SQLConf.CODEGEN_FACTORY_MODE().key();
    String before = context.getLocalProperty(key);
    context.setLocalProperty(key, "NO_CODEGEN");
    try {
      return job.get();
    } finally {
      context.setLocalProperty(key, before);
    }
  }

  private static boolean readsOnlyShortLog(RDD<?> last) {
    Set<RDD<?>> seen = new HashSet<>(Set.of(last));
    Deque<RDD<?>> open = new ArrayDeque<>(seen);
    long bytes = 0;
    while (!open.isEmpty()) {
      RDD<?> rdd = open.pop();
      if (rdd instanceof FileScanRDD scan) {
        for (FilePartition partition : Scala.list(scan.filePartitions())) {
          for (PartitionedFile file : partition.files()) {
            bytes += file.length();
            if (bytes > MAX_BYTES || !file.urlEncodedPath().contains("/_delta_log/")) {
              return false;
            }
          }
        }
      } else if (rdd.dependencies().isEmpty()) {
        return false;
      }
      Scala.list(rdd.dependencies()).stream()
          .map(Dependency::rdd)
          .filter(seen::add)
          .forEach(open::push);
    }
    return bytes > 0;
  }
}
