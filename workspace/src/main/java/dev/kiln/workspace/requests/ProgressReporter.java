package dev.kiln.workspace.requests;

import dev.kiln.display.json.JsonForms;
import dev.kiln.kernel.output.MimeBundle;
import dev.kiln.kernel.output.Output;
import dev.kiln.kernel.runtime.Threads;
import dev.kiln.spark.session.JobGroup;
import dev.kiln.spark.session.JobProgress;
import dev.kiln.spark.session.SparkRuntime;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.slf4j.LoggerFactory;

/** Tells the JupyterLab extension how the running cell's jobs are going. */
public final class ProgressReporter {
  private static final Duration INTERVAL = Duration.ofMillis(400);

  private final SparkRuntime spark;
  private final JobGroup jobs;
  private final Output output;
  private List<JobProgress> last = List.of();

  private ProgressReporter(SparkRuntime spark, JobGroup jobs, Output output) {
    this.spark = spark;
    this.jobs = jobs;
    this.output = output;
  }

  public static void start(SparkRuntime spark, JobGroup jobs, Output output) {
    Threads.repeating("kiln-progress", INTERVAL, new ProgressReporter(spark, jobs, output)::report)
        .start();
  }

  private void report() {
    try {
      List<JobProgress> now =
          spark.running().map(session -> jobs.progress(session.sparkContext())).orElse(List.of());
      // Not at first sight, so that a job which takes only a moment never flashes up.
      boolean lasting =
          !last.isEmpty() && !now.isEmpty() && now.get(now.size() - 1).id() >= last.get(0).id();
      if (lasting && (now.stream().anyMatch(JobProgress::active) || !now.equals(last))) {
        output.announce(
            new MimeBundle(Map.of(JsonForms.type("progress"), JsonForms.of(Map.of("jobs", now)))));
      }
      last = now;
    } catch (RuntimeException e) {
      LoggerFactory.getLogger(ProgressReporter.class)
          .debug("Spark stopped while it was asked for progress", e);
    }
  }
}
