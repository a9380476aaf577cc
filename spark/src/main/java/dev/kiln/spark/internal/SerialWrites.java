package dev.kiln.spark.internal;

import dev.kiln.home.FileLocks;
import dev.kiln.spark.catalog.WriteLocks;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.spark.internal.io.FileCommitProtocol;
import org.apache.spark.sql.execution.datasources.SQLHadoopMapReduceCommitProtocol;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;

/**
 * Lets one job of a home at a time write files into a folder. Jobs share its {@code _temporary}
 * folder, so the first to finish would delete the other's rows without an error.
 */
public final class SerialWrites extends SQLHadoopMapReduceCommitProtocol {
  private static final long serialVersionUID = 1L;

  private final String folder;
  private transient @Nullable Closeable lock;

  public SerialWrites(String jobId, String path, boolean dynamicPartitionOverwrite) {
    super(jobId, path, dynamicPartitionOverwrite);
    this.folder = path;
  }

  @Override
  public void setupJob(JobContext job) {
    boolean ready = false;
    try {
      lock = FileLocks.acquire(WriteLocks.of("write", folder, job.getConfiguration()));
      super.setupJob(job);
      ready = true;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      if (!ready) {
        release();
      }
    }
  }

  @Override
  public void commitJob(JobContext job, Seq<FileCommitProtocol.TaskCommitMessage> commits) {
    super.commitJob(job, commits);
    release();
  }

  @Override
  public void abortJob(JobContext job) {
    try {
      super.abortJob(job);
    } finally {
      release();
    }
  }

  private void release() {
    try (Closeable unused = lock) {
      lock = null;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
