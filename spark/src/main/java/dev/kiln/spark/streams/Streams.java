package dev.kiln.spark.streams;

import static java.util.Objects.requireNonNullElse;

import dev.kiln.spark.streams.internal.ActiveStreams;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.StreamingQueryException;
import org.apache.spark.sql.streaming.StreamingQueryListener;
import org.apache.spark.sql.streaming.StreamingQueryProgress;
import org.apache.spark.sql.streaming.StreamingQueryStatus;

/**
 * The streaming queries of all of this process's sessions, and how they have ended. Thread-safe.
 */
public final class Streams {
  public static final Streams PROCESS = new Streams();

  private static final Duration POLL_INTERVAL = Duration.ofMillis(20);

  /**
   * Time for a cell that awaits the stream to fail with its exception, so that it is shown once.
   */
  private static final Duration REPORT_DELAY = Duration.ofMillis(300);

  /** An endless stream is stopped once it has had no input for so long. */
  private static final Duration QUIET_TIME = Duration.ofMillis(1500);

  /** A stream that died, and that no cell has failed for. */
  public record Failure(String stream, StreamingQueryException cause) {}

  /** Named in {@code spark.sql.streaming.streamingQueryListeners}, so that each session has one. */
  public static final class Listener extends StreamingQueryListener {
    @Override
    public void onQueryStarted(QueryStartedEvent event) {
      ActiveStreams.activeStream(SparkSession.active(), event.id()).ifPresent(PROCESS::watch);
    }

    @Override
    public void onQueryProgress(QueryProgressEvent event) {}

    @Override
    public void onQueryTerminated(QueryTerminatedEvent event) {}
  }

  /** A query stays here until its end has been dealt with. */
  private final Set<StreamingQuery> watched = ConcurrentHashMap.newKeySet();

  private final List<Failure> failures = new CopyOnWriteArrayList<>();
  private final Set<Throwable> thrownInCells =
      Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));
  private volatile Consumer<Failure> report = failure -> {};

  private Streams() {}

  public void onFailure(Consumer<Failure> report) {
    this.report = report;
  }

  /**
   * A stream whose exception has failed a cell counts as that cell's failure, and not as a second
   * one.
   */
  public void cellFailed(Throwable thrown) {
    thrownInCells.addAll(ExceptionUtils.getThrowableList(thrown));
    failures.removeIf(failure -> thrownInCells.contains(failure.cause()));
  }

  public List<Failure> failures() {
    return List.copyOf(failures);
  }

  /**
   * Waits for the streams that end by themselves. The others are given time for the input that they
   * have, and stopped.
   *
   * @return the names of those that were stopped
   */
  public List<String> finish() throws InterruptedException, TimeoutException {
    List<String> stopped = new ArrayList<>();
    while (!watched.isEmpty()) {
      List<StreamingQuery> running = watched.stream().filter(StreamingQuery::isActive).toList();
      if (!running.isEmpty() && running.stream().noneMatch(ActiveStreams::endsByItself)) {
        awaitLastBatches(running);
        for (StreamingQuery query : running) {
          if (query.isActive()) {
            query.stop();
            stopped.add(nameOf(query));
          }
        }
      }
      Thread.sleep(POLL_INTERVAL.toMillis());
    }
    return stopped;
  }

  /**
   * After two more batches, one has begun and ended since the last cell, even if input never
   * pauses.
   */
  private static void awaitLastBatches(List<StreamingQuery> queries) throws InterruptedException {
    Map<StreamingQuery, Long> lastBatches =
        queries.stream().collect(Collectors.toMap(query -> query, query -> batchOf(query) + 2));

    Instant quietSince = Instant.now();
    while (!lastBatches.isEmpty() && Instant.now().isBefore(quietSince.plus(QUIET_TIME))) {

      Thread.sleep(POLL_INTERVAL.toMillis());
      lastBatches
          .entrySet()
          .removeIf(last -> !last.getKey().isActive() || batchOf(last.getKey()) >= last.getValue());
      if (lastBatches.keySet().stream().anyMatch(Streams::isWorking)) {
        quietSince = Instant.now();
      }
    }
  }

  private static boolean isWorking(StreamingQuery query) {
    StreamingQueryStatus status = query.status();
    return status.message().startsWith("Initializing")
        || (status.isTriggerActive() && (status.isDataAvailable() || query.lastProgress() == null));
  }

  private static long batchOf(StreamingQuery query) {
    StreamingQueryProgress progress = query.lastProgress();
    return progress == null ? -1 : progress.batchId();
  }

  private void watch(StreamingQuery query) {
    if (watched.add(query)) {
      Thread watcher = new Thread(() -> awaitEnd(query), "kiln-stream-watcher");
      watcher.setDaemon(true);
      watcher.start();
    }
  }

  private void awaitEnd(StreamingQuery query) {
    try {
      query.awaitTermination();
    } catch (StreamingQueryException cause) {
      LockSupport.parkNanos(REPORT_DELAY.toNanos());
      Failure failure = new Failure(nameOf(query), cause);
      failures.add(failure);
      if (thrownInCells.contains(cause)) {
        failures.remove(failure);
      } else {
        report.accept(failure);
      }
    } finally {
      watched.remove(query);
    }
  }

  private static String nameOf(StreamingQuery query) {
    return requireNonNullElse(query.name(), query.id().toString());
  }
}
