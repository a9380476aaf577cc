package dev.kiln.spark.writes.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.kiln.dbfs.DbfsPaths;
import dev.kiln.dbfs.FileOperations;
import dev.kiln.dbfs.StoreLocation;
import dev.kiln.home.Tokens;
import dev.kiln.home.Unchecked;
import dev.kiln.spark.interop.internal.Scala;
import dev.kiln.spark.log.Notices;
import dev.kiln.spark.writes.Folders;
import dev.kiln.spark.writes.WriteLocks;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.output.FileOutputCommitter;
import org.apache.parquet.hadoop.ParquetOutputCommitter;
import org.apache.parquet.hadoop.ParquetOutputFormat;
import org.apache.spark.internal.io.FileCommitProtocol;
import org.apache.spark.internal.io.FileCommitProtocol.TaskCommitMessage;
import org.apache.spark.internal.io.FileNameSpec;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.datasources.SQLHadoopMapReduceCommitProtocol;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.collection.immutable.Seq;

/**
 * Makes a write of plain files take effect whole or not at all. Tasks write into a hidden folder of
 * the job's own, and only then are the old files removed and the new ones moved in, through the
 * {@link Journal}. Spark's protocol deletes first, and commits whatever it finds in the shared
 * {@code _temporary}, a dead job's files too.
 */
public final class StagedCommit extends FileCommitProtocol implements Serializable {
  /** The local property that names the table whose partitions the catalog must be told of. */
  static final String PARTITIONED_TABLE = "kiln.partitionedTable";

  private static final long serialVersionUID = 1L;
  private static final int MAX_NAME_BYTES = 255;

  /**
   * A task's file.
   *
   * @param partition its folder below the target's; empty if it has none, or one of its own
   *     elsewhere
   */
  private record Written(String staged, String target, String partition) implements Serializable {}

  private final String jobId;
  private final String folder;
  private final boolean replacesPartitions;
  private final transient List<Path> replaced = new ArrayList<>();
  private transient Journal.@Nullable Entry change;
  private transient boolean committing;
  private transient @Nullable ArrayList<Written> written;

  public StagedCommit(String jobId, String folder, boolean dynamicPartitionOverwrite) {
    this.jobId = jobId;
    this.folder = folder;
    this.replacesPartitions = dynamicPartitionOverwrite;
  }

  @Override
  public boolean deleteWithJob(FileSystem store, Path path, boolean recursive) {
    return Unchecked.get(
        () -> {
          new FileOperations(store.getConf()).checkRemovable(path);
          // Neither can hold the new files, and what a link leads to is not this job's to delete.
          if (store.getFileStatus(path).isFile()
              || StoreLocation.forWriting(path, store.getConf())
                  .localFile()
                  .filter(Files::isSymbolicLink)
                  .isPresent()) {
            return store.delete(path, recursive);
          }
          return replaced.add(path);
        });
  }

  @Override
  public void setupJob(JobContext job) {
    Configuration conf = job.getConfiguration();
    refuseHadoopCommitters(conf);
    Unchecked.run(
        () -> {
          Path target = new Path(folder);
          FileSystem store = target.getFileSystem(conf);
          List<Step> undo = new ArrayList<>(List.of(new Step.Remove(staging().toString())));
          if (!store.exists(target)) {
            undo.add(new Step.RemoveIfEmpty(folder));
          }
          change = Journal.of(SparkSession.active(), conf).begin(WriteLocks.keyOf(target, conf));
          try {
            change.plan(List.of(undo));
            store.mkdirs(staging());
          } catch (Throwable e) {
            try (Journal.Entry failed = change) {
              failed.discard();
            }
            throw e;
          }
        });
  }

  @Override
  public void commitJob(JobContext job, Seq<TaskCommitMessage> tasks) {
    List<Written> files =
        Scala.list(tasks).stream()
            .flatMap(task -> ((List<?>) task.obj()).stream())
            .map(Written.class::cast)
            .toList();
    Configuration conf = job.getConfiguration();
    Unchecked.run(
        () -> {
          Journal.Entry entry = requireNonNull(change);
          FolderLock.commit(
              WriteLocks.keyOf(new Path(folder), conf),
              SparkSession.active().sparkContext(),
              () -> {
                requireAllStaged(files, conf);
                preparePartitions(files, conf);
                entry.plan(List.of(removals(files, conf), arrivals(files)));
                committing = true;
                entry.finish();
              });
          entry.close();
          if (conf.getBoolean(FileOutputCommitter.SUCCESSFUL_JOB_OUTPUT_DIR_MARKER, true)
              && !replacesPartitions) {
            Path marker =
                DbfsPaths.child(new Path(folder), FileOutputCommitter.SUCCEEDED_FILE_NAME);
            marker.getFileSystem(conf).create(marker).close();
          }
        });
  }

  @Override
  public void abortJob(JobContext job) {
    try (Journal.Entry entry = change) {
      if (entry != null) {
        entry.finish();
      }
    } catch (Exception e) {
      Notices.LOG.warn(
          committing
              ? "The write to {} has all its files, and will take effect once they can be moved into place."
              : "The failed write to {} has left hidden files, which will be removed later.",
          folder,
          e);
    }
  }

  @Override
  public void setupTask(TaskAttemptContext task) {
    written = new ArrayList<>();
  }

  @Override
  public String newTaskTempFile(
      TaskAttemptContext task, Option<String> partition, FileNameSpec name) {
    String below = partition.getOrElse(() -> "");
    return stage(
        task,
        below.isEmpty() ? new Path(folder) : DbfsPaths.child(new Path(folder), below),
        below,
        name);
  }

  @Override
  public String newTaskTempFileAbsPath(
      TaskAttemptContext task, String partition, FileNameSpec name) {
    return stage(task, new Path(partition), "", name);
  }

  /**
   * Spark passes on one message for each partition of the job, so other attempts' files never
   * count.
   */
  @Override
  public TaskCommitMessage commitTask(TaskAttemptContext task) {
    return new TaskCommitMessage(requireNonNull(written));
  }

  @Override
  public void abortTask(TaskAttemptContext task) {}

  private String stage(
      TaskAttemptContext task, Path targetFolder, String partition, FileNameSpec spec) {
    String name =
        String.format(
            Locale.ROOT,
            "%s%s-%05d-%s%s",
            spec.prefix(),
            task.getConfiguration().get("mapreduce.output.basename", "part"),
            task.getTaskAttemptID().getTaskID().getId(),
            jobId,
            spec.suffix());
    String staged = DbfsPaths.child(staging(), Tokens.create() + "-" + name).toString();
    requireNonNull(written)
        .add(new Written(staged, DbfsPaths.child(targetFolder, name).toString(), partition));
    return staged;
  }

  private Path staging() {
    return DbfsPaths.child(new Path(folder), "_staging-" + jobId);
  }

  private void requireAllStaged(List<Written> files, Configuration conf) throws IOException {
    Set<String> present =
        Folders.entriesOf(staging(), conf).stream()
            .map(file -> file.getPath().getName())
            .collect(toSet());
    if (!files.stream().allMatch(file -> present.contains(new Path(file.staged()).getName()))) {
      throw new IOException(
          "Nothing was written to "
              + folder
              + ": it was removed or moved during the write, or the executors don't share it.");
    }
  }

  /**
   * The metastore or the disk may refuse a value, and must do so while the old files are still
   * there.
   */
  private void preparePartitions(List<Written> files, Configuration conf) throws IOException {
    List<String> partitions =
        files.stream().map(Written::partition).filter(each -> !each.isEmpty()).distinct().toList();
    if (StoreLocation.forWriting(new Path(folder), conf).localFile().isPresent()) {
      for (String name :
          partitions.stream().flatMap(each -> Arrays.stream(each.split("/"))).toList()) {
        if (name.getBytes(UTF_8).length > MAX_NAME_BYTES) {
          throw new IOException(
              "Nothing was written, because a folder's name can have 255 bytes at most, and this partition's has more: "
                  + name);
        }
      }
    }
    SparkSession session = SparkSession.active();
    String table = session.sparkContext().getLocalProperty(PARTITIONED_TABLE);
    if (table != null) {
      String[] name = table.split("\\.", 2);
      new Step.AddPartitions(CatalogEntry.ofTable(name[0], name[1]), partitions)
          .addAll(session.sharedState().externalCatalog());
    }
  }

  private List<Step> removals(List<Written> files, Configuration conf) throws IOException {
    Set<Path> folders = new LinkedHashSet<>(replaced);
    if (replacesPartitions) {
      files.forEach(file -> folders.add(new Path(file.target()).getParent()));
    }
    List<Step> steps = new ArrayList<>();
    for (Path each : folders) {
      if (each.equals(new Path(folder))) {
        Folders.entriesOf(each, conf).stream()
            .map(FileStatus::getPath)
            .filter(entry -> !entry.getName().equals(staging().getName()))
            .forEach(entry -> steps.add(new Step.Remove(entry.toString())));
      } else {
        steps.add(new Step.Remove(each.toString()));
      }
    }
    return steps;
  }

  private List<Step> arrivals(List<Written> files) {
    List<Step> steps = new ArrayList<>();
    files.forEach(file -> steps.add(new Step.Move(file.staged(), file.target())));

    // Made anew, since an object store has no folder once its last file is gone.
    steps.addAll(List.of(new Step.Remove(staging().toString()), new Step.MakeFolder(folder)));
    return steps;
  }

  private static void refuseHadoopCommitters(Configuration conf) {
    String committer =
        conf.get("spark.sql.sources.outputCommitterClass", ParquetOutputCommitter.class.getName());
    boolean summarizes =
        !conf.get(
                ParquetOutputFormat.JOB_SUMMARY_LEVEL,
                conf.getBoolean("parquet.enable.summary-metadata", false) ? "ALL" : "NONE")
            .equalsIgnoreCase("NONE");
    if (summarizes || !committer.equals(ParquetOutputCommitter.class.getName())) {
      throw new IllegalArgumentException(
          (summarizes ? "Parquet's summary files need" : committer + " needs")
              + " Spark's own commit protocol, under which a killed write can damage its folder. To use that, set spark.sql.sources.commitProtocolClass to "
              + SQLHadoopMapReduceCommitProtocol.class.getName());
    }
  }
}
