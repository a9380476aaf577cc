package dev.kiln.spark.streams.internal;

import java.util.Optional;
import java.util.UUID;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.streaming.OneTimeTrigger$;
import org.apache.spark.sql.execution.streaming.runtime.StreamExecution;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.Trigger;

/** What Spark's public API doesn't tell about running streams. */
public final class ActiveStreams {
  private ActiveStreams() {}

  /** A running stream of any of the application's sessions. */
  public static Optional<StreamingQuery> activeStream(SparkSession session, UUID id) {
    return Optional.ofNullable(session.sharedState().activeStreamingQueries().get(id));
  }

  /** For a query from {@link #activeStream}: whether its trigger is AvailableNow or Once. */
  public static boolean endsByItself(StreamingQuery query) {
    Trigger trigger = ((StreamExecution) query).trigger();
    return trigger.equals(Trigger.AvailableNow()) || trigger instanceof OneTimeTrigger$;
  }
}
