package dev.kiln.spark.session;

import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.spark.SparkContext;
import org.jspecify.annotations.Nullable;

/** The Spark jobs of one notebook, told apart by cell. Thread-safe. */
public final class JobGroup {
  private static final int SHOWN_JOBS = 5;

  private final String name = UUID.randomUUID().toString();
  private final Jobs jobs;
  private final @Nullable JobGroup parent;
  private final AtomicLong cells = new AtomicLong();

  JobGroup(Jobs jobs, @Nullable JobGroup parent) {
    this.jobs = jobs;
    this.parent = parent;
  }

  public JobGroup newChild() {
    return new JobGroup(jobs, this);
  }

  /** Jobs from now on belong to a new cell. */
  public void nextCell() {
    cells.incrementAndGet();
    if (parent == null) {
      jobs.endInterrupt();
    }
  }

  /** Cancels the running cell's jobs. Streaming queries and other notebooks' jobs go on. */
  public void cancelCell(SparkContext context) {
    jobs.cancel(context, cancelTag());
  }

  /** The running cell's latest jobs, with those of the child notebooks. */
  public List<JobProgress> progress(SparkContext context) {
    return JobProgress.withTag(context, progressTag(), SHOWN_JOBS);
  }

  List<String> tags() {
    return List.of(cancelTag(), progressTag());
  }

  private String cancelTag() {
    return "kiln-cell-" + name + "-" + cells.get();
  }

  private String progressTag() {
    return parent == null ? cancelTag() + "-shown" : parent.progressTag();
  }
}
