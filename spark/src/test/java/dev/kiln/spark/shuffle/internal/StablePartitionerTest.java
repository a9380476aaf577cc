package dev.kiln.spark.shuffle.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kiln.spark.TestSession;
import java.time.DayOfWeek;
import java.util.List;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.api.java.JavaSparkContext;
import org.junit.jupiter.api.Test;
import scala.Tuple2;

class StablePartitionerTest {
  @Test
  void partitionerInShuffleDependencyCanBeReplaced() {
    var counts =
        JavaSparkContext.fromSparkContext(TestSession.SPARK.sparkContext())
            .parallelizePairs(List.of(new Tuple2<>(DayOfWeek.MONDAY, 1)))
            .reduceByKey(Integer::sum, 7)
            .rdd();
    StablePartitioner.installIn(counts);
    var shuffle = (ShuffleDependency<?, ?, ?>) counts.dependencies().head();
    assertThat(shuffle.partitioner()).isInstanceOf(StablePartitioner.class);
    assertThat(shuffle.partitioner().getPartition(DayOfWeek.MONDAY))
        .isEqualTo(Math.floorMod("MONDAY".hashCode(), 7));
  }
}
