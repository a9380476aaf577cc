package dev.kiln.spark.session;

import java.util.Arrays;
import java.util.List;
import org.apache.spark.JobExecutionStatus;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkJobInfo;
import org.apache.spark.SparkStageInfo;
import org.apache.spark.SparkStatusTracker;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * How far one Spark job is.
 *
 * @param link its page in Spark's UI
 */
public record JobProgress(
    int id, boolean active, int done, int running, int total, @Nullable String link) {
  /** The jobs that carry a tag, oldest first. */
  static List<JobProgress> withTag(SparkContext context, String tag, int latest) {
    SparkStatusTracker tracker = context.statusTracker();
    int[] ids = tracker.getJobIdsForTag(tag);
    return Arrays.stream(ids)
        .sorted()
        .skip(Math.max(0, ids.length - latest))
        .mapToObj(tracker::getJobInfo)
        .filter(Option::isDefined)
        .map(job -> of(job.get(), context))
        .toList();
  }

  private static JobProgress of(SparkJobInfo job, SparkContext context) {
    List<SparkStageInfo> stages =
        Arrays.stream(job.stageIds())
            .mapToObj(context.statusTracker()::getStageInfo)
            .filter(Option::isDefined)
            .map(Option::get)
            .toList();
    boolean active = job.status() == JobExecutionStatus.RUNNING;
    // A stage that never began, while a later one has, is one whose output Spark had already.
    int newestBegun =
        stages.stream()
            .filter(stage -> stage.submissionTime() > 0)
            .mapToInt(SparkStageInfo::stageId)
            .max()
            .orElse(-1);
    List<SparkStageInfo> needed =
        stages.stream()
            .filter(stage -> stage.submissionTime() > 0 || stage.stageId() > newestBegun)
            .toList();
    return new JobProgress(
        job.jobId(),
        active,
        needed.stream().mapToInt(SparkStageInfo::numCompletedTasks).sum(),
        needed.stream().mapToInt(SparkStageInfo::numActiveTasks).sum(),
        needed.stream().mapToInt(SparkStageInfo::numTasks).sum(),
        SparkRuntime.uiLink(context, "/jobs/job/?id=" + job.jobId() + "&").orElse(null));
  }
}
