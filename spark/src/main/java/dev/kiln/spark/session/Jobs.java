package dev.kiln.spark.session;

import dev.kiln.spark.internal.Internals;
import dev.kiln.spark.internal.NotebookContext;
import dev.kiln.spark.tasks.Snapshots;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerEvent;
import org.apache.spark.scheduler.SparkListenerJobEnd;
import org.apache.spark.scheduler.SparkListenerJobStart;
import org.jspecify.annotations.Nullable;

/** Ties each Spark job to the running cell, and to the notebook's variables as they are then. */
public final class Jobs extends SparkListener implements NotebookContext.JobHook {
  private static final String STREAMING_QUERY = "sql.streaming.queryId";
  private static final String QUERY = "spark.sql.execution.id";
  private static final String INTERRUPTED = "because the cell was interrupted";
  private static final int SHOWN_JOBS = 5;
  private static final String NO_JOBS = "kiln.noJobs";

  private final Map<Integer, String> snapshotsByJob = new ConcurrentHashMap<>();
  private final AtomicLong cells = new AtomicLong();

  /**
   * The query of each running job, and the queries that have ended since the cell was interrupted.
   */
  private final Map<Integer, String> queriesByJob = new ConcurrentHashMap<>();

  private final Set<String> abandonedQueries = ConcurrentHashMap.newKeySet();
  private volatile boolean interrupted;
  private volatile @Nullable SparkContext interruptedContext;

  /** Jobs from now on belong to a new cell. */
  public void nextCell() {
    cells.incrementAndGet();
    interrupted = false;
  }

  /** The running cell's latest jobs. */
  public List<JobProgress> ofCell(SparkContext context) {
    return JobProgress.withTag(context, cellTag(), SHOWN_JOBS);
  }

  /** Cancels the running cell's jobs. Streaming queries go on. */
  public void cancelCell(SparkContext context) {
    if (!interrupted) {
      abandonedQueries.clear();
    }
    interruptedContext = context;
    interrupted = true;
    context.cancelJobsWithTag(cellTag(), INTERRUPTED);
  }

  /** Runs work that must be quick, such as completion: it fails where it would start a job. */
  public static <T> T forbidden(SparkContext context, Supplier<T> work) {
    // A local property, since Spark hands those on to the threads that run a query's stages.
    context.setLocalProperty(NO_JOBS, "true");
    try {
      return work.get();
    } finally {
      context.setLocalProperty(NO_JOBS, null);
    }
  }

  @Override
  public <T> T around(SparkContext context, boolean runsOn, Supplier<T> submit) {
    if (context.getLocalProperty(NO_JOBS) != null) {
      throw new IllegalStateException("No job may start now");
    }
    String tag = cellTag();
    String snapshot = Snapshots.DRIVER.take();
    String ownTag = "kiln-job-" + snapshot;
    if (runsOn) {
      Snapshots.DRIVER.packAll(snapshot);
    }
    context.setLocalProperty(Snapshots.PROPERTY, snapshot);
    if (context.getLocalProperty(STREAMING_QUERY) == null) {
      context.addJobTag(tag);
      context.addJobTag(ownTag);
      context.setInterruptOnCancel(true);
    }
    boolean submitted = false;
    try {
      T result = submit.get();
      submitted = true;
      return result;
    } finally {
      context.removeJobTag(tag);
      context.removeJobTag(ownTag);
      context.setLocalProperty(Snapshots.PROPERTY, null);
      if (!submitted) {
        // It may have been submitted just after the cell's jobs were cancelled.
        if (interrupted && !context.isStopped()) {
          context.cancelJobsWithTag(ownTag, INTERRUPTED);
        }
        Snapshots.DRIVER.release(snapshot);
      }
    }
  }

  @Override
  public void onJobStart(SparkListenerJobStart job) {
    String snapshot = job.properties().getProperty(Snapshots.PROPERTY);
    if (snapshot != null) {
      snapshotsByJob.put(job.jobId(), snapshot);
    }
    String query = job.properties().getProperty(QUERY);
    if (query != null) {
      queriesByJob.put(job.jobId(), query);
      cancelAbandoned();
    }
  }

  @Override
  public void onOtherEvent(SparkListenerEvent event) {
    if (interrupted) {
      Internals.endedQuery(event).ifPresent(abandonedQueries::add);
      cancelAbandoned();
    }
  }

  /**
   * Spark starts a query's jobs on other threads, which can do so after the interrupt. They would
   * hold the cores that the cell's cleanup needs, and its own jobs must not be cancelled with them.
   */
  private void cancelAbandoned() {
    SparkContext context = interruptedContext;
    if (context != null && !context.isStopped() && !abandonedQueries.isEmpty()) {
      queriesByJob.forEach(
          (job, query) -> {
            if (abandonedQueries.contains(query)) {
              context.cancelJob(job, INTERRUPTED);
            }
          });
    }
  }

  @Override
  public void onJobEnd(SparkListenerJobEnd job) {
    queriesByJob.remove(job.jobId());
    String snapshot = snapshotsByJob.remove(job.jobId());
    if (snapshot != null) {
      Snapshots.DRIVER.release(snapshot);
    }
  }

  private String cellTag() {
    return "kiln-cell-" + cells.get();
  }
}
