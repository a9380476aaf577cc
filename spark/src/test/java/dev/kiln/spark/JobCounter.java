package dev.kiln.spark;

/** Counts the Spark jobs that a piece of work starts. */
public final class JobCounter {
  private JobCounter() {}

  public static int jobsOf(Runnable work) {
    var scheduler = TestSession.SPARK.sparkContext().dagScheduler();
    int before = scheduler.numTotalJobs();
    work.run();
    return scheduler.numTotalJobs() - before;
  }
}
