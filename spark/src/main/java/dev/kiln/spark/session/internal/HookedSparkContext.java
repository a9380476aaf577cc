package dev.kiln.spark.session.internal;

import static java.util.stream.Collectors.joining;

import dev.kiln.spark.delta.internal.ShortLogs;
import dev.kiln.spark.interop.internal.PrivateFields;
import dev.kiln.spark.shuffle.internal.StablePartitioner;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapred.InputFormat;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.spark.MapOutputStatistics;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SimpleFutureAction;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskContext;
import org.apache.spark.partial.ApproximateEvaluator;
import org.apache.spark.partial.PartialResult;
import org.apache.spark.rdd.RDD;
import scala.Function0;
import scala.Function1;
import scala.Function2;
import scala.Tuple2;
import scala.collection.Iterator;
import scala.collection.immutable.Seq;
import scala.reflect.ClassTag;
import scala.runtime.BoxedUnit;

/**
 * A context that calls a hook on the submitting thread as each job starts. Listeners hear of a job
 * only later, on another thread, when it is too late to tag it.
 */
public final class HookedSparkContext extends SparkContext {
  /** Surrounds the submission of a job. */
  public interface JobHook {
    <T> T around(SparkContext context, Supplier<T> submit);
  }

  private final JobHook hook;

  public HookedSparkContext(SparkConf conf, JobHook hook) {
    super(conf);
    this.hook = hook;
  }

  @Override
  public <T, U> void runJob(
      RDD<T> rdd,
      Function2<TaskContext, Iterator<T>, U> task,
      Seq<Object> partitions,
      Function2<Object, U, BoxedUnit> handler,
      ClassTag<U> tag) {
    start(
        rdd,
        () -> {
          super.runJob(rdd, task, partitions, handler, tag);
          return BoxedUnit.UNIT;
        });
  }

  @Override
  public <T, U, R> SimpleFutureAction<R> submitJob(
      RDD<T> rdd,
      Function1<Iterator<T>, U> task,
      Seq<Object> partitions,
      Function2<Object, U, BoxedUnit> handler,
      Function0<R> result) {
    return start(rdd, () -> super.submitJob(rdd, task, partitions, handler, result));
  }

  @Override
  public <T, U, R> PartialResult<R> runApproximateJob(
      RDD<T> rdd,
      Function2<TaskContext, Iterator<T>, U> task,
      ApproximateEvaluator<U, R> evaluator,
      long timeout) {
    return start(rdd, () -> super.runApproximateJob(rdd, task, evaluator, timeout));
  }

  @Override
  public <K, V, C> SimpleFutureAction<MapOutputStatistics> submitMapStage(
      ShuffleDependency<K, V, C> shuffle) {
    return start(shuffle.rdd(), () -> super.submitMapStage(shuffle));
  }

  /** Behind {@code textFile}. Its old Hadoop API would look for a relative path in DBFS. */
  @Override
  public <K, V> RDD<Tuple2<K, V>> hadoopFile(
      String paths,
      Class<? extends InputFormat<K, V>> format,
      Class<K> keys,
      Class<V> values,
      int minPartitions) {
    try {
      Job job = Job.getInstance(hadoopConfiguration());
      FileInputFormat.setInputPaths(job, paths);
      String qualified =
          Arrays.stream(FileInputFormat.getInputPaths(job))
              .map(Object::toString)
              .collect(joining(","));
      return super.hadoopFile(qualified, format, keys, values, minPartitions).setName(paths);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Each scan and write sends Hadoop's settings to its tasks, and would gzip the origin of every
   * one.
   */
  private void forgetOriginsOfSettings() {
    ((Map<?, ?>) PrivateFields.get(Configuration.class, hadoopConfiguration(), "updatingResource"))
        .clear();
  }

  private <T> T start(RDD<?> rdd, Supplier<T> submit) {
    // Hadoop notes them anew whenever a library adds its defaults.
    forgetOriginsOfSettings();
    return hook.around(
        this,
        () -> {
          if (!isLocal()) {
            StablePartitioner.installIn(rdd);
          }
          return ShortLogs.submit(this, rdd, submit);
        });
  }
}
