package dev.kiln.spark.session;

import dev.kiln.spark.catalog.internal.CatalogSettings;
import dev.kiln.spark.session.internal.SessionParts;
import java.io.IOException;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** Spark as one notebook has it: a session, its jobs, and its last SQL result. Thread-safe. */
public final class NotebookSession {
  private final SparkRuntime runtime;
  private final JobGroup jobs;
  private final boolean isChild;
  private final Consumer<SparkSession> onStart;
  private volatile @Nullable SparkSession session;
  private volatile @Nullable Dataset<Row> lastResult;

  private NotebookSession(
      SparkRuntime runtime, JobGroup jobs, boolean isChild, Consumer<SparkSession> onStart) {
    this.runtime = runtime;
    this.jobs = jobs;
    this.isChild = isChild;
    this.onStart = onStart;
  }

  /**
   * For a notebook that uses the application's default session.
   *
   * @param onStart is given the session at its first use, and again if Spark has been restarted
   */
  public static NotebookSession onDefaultSession(
      SparkRuntime runtime, JobGroup jobs, Consumer<SparkSession> onStart) {
    return new NotebookSession(runtime, jobs, false, onStart);
  }

  /** For a child notebook, whose temporary views, functions and settings are its own. */
  public NotebookSession newChild(Consumer<SparkSession> onChildStart) {
    return new NotebookSession(runtime, jobs.newChild(), true, onChildStart);
  }

  public SparkRuntime runtime() {
    return runtime;
  }

  public JobGroup jobs() {
    return jobs;
  }

  /** The session, after waiting for Spark. It becomes the calling thread's active one. */
  public SparkSession await() throws IOException, InterruptedException {
    SparkSession own = ownSessionOn(runtime.await());
    if (isChild) {
      SparkSession.setActiveSession(own);
    }
    CatalogSettings.refresh(own);
    return own;
  }

  /** The same, with the next jobs and RDDs named after the code that is about to run. */
  public SparkSession awaitFor(String callSite) throws IOException, InterruptedException {
    SparkSession own = await();
    own.sparkContext().setCallSite(callSite);
    return own;
  }

  /** The session, if the notebook has used it and it is still running. */
  public Optional<SparkSession> running() {
    return Optional.ofNullable(session).filter(own -> !own.sparkContext().isStopped());
  }

  public void cancelJobs() {
    runtime.running().ifPresent(any -> jobs.cancelCell(any.sparkContext()));
  }

  /** What {@code _sqldf} holds. */
  public @Nullable Dataset<Row> lastResult() {
    return lastResult;
  }

  public void setLastResult(@Nullable Dataset<Row> result) {
    lastResult = result;
  }

  /**
   * Lets go of the notebook's data. Threads of Spark's pools may have inherited the session itself.
   */
  public void close() {
    lastResult = null;
    running().ifPresent(SessionParts::clearTemporaryViews);
  }

  private synchronized SparkSession ownSessionOn(SparkSession shared) {
    SparkSession own = session;
    if (own == null || !own.sparkContext().equals(shared.sparkContext())) {
      own = isChild ? shared.newSession() : shared;
      session = own;
      onStart.accept(own);
    }
    return own;
  }
}
