package dev.kiln.spark.session;

import dev.kiln.spark.session.internal.HookedSparkContext;
import dev.kiln.spark.session.internal.SessionParts;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerEvent;
import org.apache.spark.scheduler.SparkListenerJobEnd;
import org.apache.spark.scheduler.SparkListenerJobStart;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** Ties each Spark job to its notebook's running cell. */
public final class Jobs extends SparkListener implements HookedSparkContext.JobHook {
  private static final String STREAMING_QUERY = "sql.streaming.queryId";
  private static final String QUERY = "spark.sql.execution.id";
  private static final String INTERRUPTED = "because the cell was interrupted";

  private static final String NO_JOBS = "kiln.noJobs";
  private static final String OF_NO_CELL = "kiln.ofNoCell";

  private final AtomicLong submissions = new AtomicLong();
  private final Supplier<Optional<JobGroup>> groupOfThread;

  /**
   * The query of each running job, and the queries that have ended since the cell was interrupted.
   */
  private final Map<Integer, String> queriesByJob = new ConcurrentHashMap<>();

  private final Set<String> abandonedQueries = ConcurrentHashMap.newKeySet();
  private volatile boolean interrupted;
  private volatile @Nullable SparkContext interruptedContext;

  /** Takes the way to tell for which notebook the calling thread submits a job. */
  public Jobs(Supplier<Optional<JobGroup>> groupOfThread) {
    this.groupOfThread = groupOfThread;
  }

  /** The group of a notebook that is no other's child. */
  public JobGroup newGroup() {
    return new JobGroup(this, null);
  }

  void endInterrupt() {
    interrupted = false;
  }

  void cancel(SparkContext context, String tag) {
    if (!interrupted) {
      abandonedQueries.clear();
    }
    interruptedContext = context;
    interrupted = true;
    context.cancelJobsWithTag(tag, INTERRUPTED);
  }

  /**
   * Marks the calling thread's jobs as no cell's: they show no progress, and no interrupt cancels
   * them.
   */
  public static SparkSession apartFromCells(SparkSession session) {
    session.sparkContext().setLocalProperty(OF_NO_CELL, "true");
    return session;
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
  public <T> T around(SparkContext context, Supplier<T> submit) {
    if (context.getLocalProperty(NO_JOBS) != null) {
      throw new IllegalStateException("No job may start now");
    }
    List<String> tags = groupOfThread.get().map(JobGroup::tags).orElse(List.of());
    String ownTag = "kiln-job-" + submissions.incrementAndGet();
    if (context.getLocalProperty(STREAMING_QUERY) == null
        && context.getLocalProperty(OF_NO_CELL) == null) {
      tags.forEach(context::addJobTag);
      context.addJobTag(ownTag);
      context.setInterruptOnCancel(true);
    }
    boolean submitted = false;
    try {
      T result = submit.get();
      submitted = true;
      return result;
    } finally {
      tags.forEach(context::removeJobTag);
      context.removeJobTag(ownTag);
      // It may have been submitted just after the cell's jobs were cancelled.
      if (!submitted && interrupted && !context.isStopped()) {
        context.cancelJobsWithTag(ownTag, INTERRUPTED);
      }
    }
  }

  @Override
  public void onJobStart(SparkListenerJobStart job) {

    String query = job.properties().getProperty(QUERY);
    if (query != null) {
      queriesByJob.put(job.jobId(), query);
      cancelAbandoned();
    }
  }

  @Override
  public void onOtherEvent(SparkListenerEvent event) {
    if (interrupted) {
      SessionParts.endedQuery(event).ifPresent(abandonedQueries::add);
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
  }
}
