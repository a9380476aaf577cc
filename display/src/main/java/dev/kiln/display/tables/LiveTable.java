package dev.kiln.display.tables;

import dev.kiln.display.rows.Heading;
import dev.kiln.display.rows.Page;
import dev.kiln.display.rows.internal.DatasetText;
import dev.kiln.kernel.output.MimeBundle;
import dev.kiln.kernel.output.Output;
import dev.kiln.kernel.runtime.Threads;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.spark.api.java.function.VoidFunction2;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.StreamingQueryException;
import org.apache.spark.sql.streaming.Trigger;

/** A streaming Dataset, shown as a table that is updated until its query stops. Thread-safe. */
public final class LiveTable {
  private static final Duration UPDATE_INTERVAL = Duration.ofSeconds(1);

  private final List<Heading> headings;
  private final Page.Limits limits;
  private final String name = "display-" + UUID.randomUUID();
  private Consumer<MimeBundle> shown = bundle -> {};
  private Page latest = new Page(List.of(), false);
  private long rowCount;

  private LiveTable(Dataset<?> stream, Page.Limits limits) {
    this.headings = Arrays.stream(stream.schema().fields()).map(Heading::of).toList();
    this.limits = limits;
  }

  /** Starts the query and returns at once. */
  public static void show(Dataset<?> stream, Page.Limits limits, Output output) {
    LiveTable table = new LiveTable(stream, limits);
    StreamingQuery query;
    synchronized (table) {
      query = table.start(stream.toDF());
      table.shown = output.displayUpdatable(table.bundle("streaming"));
    }
    Threads.daemon("kiln-live-table", () -> table.awaitEnd(query)).start();
  }

  /** An aggregate is shown whole after each batch; other rows are added as they come. */
  private StreamingQuery start(Dataset<Row> stream) {
    try {
      return start(stream, "complete");
    } catch (Exception e) {
      if (e instanceof AnalysisException) {
        return start(stream, "append");
      }
      throw e;
    }
  }

  private StreamingQuery start(Dataset<Row> stream, String mode) {
    VoidFunction2<Dataset<Row>, Long> sink = (batch, id) -> accept(batch, mode.equals("append"));
    try {
      return stream
          .writeStream()
          .queryName(name)
          .outputMode(mode)
          .trigger(Trigger.ProcessingTime(UPDATE_INTERVAL.toMillis()))
          .foreachBatch(sink)
          .start();
    } catch (TimeoutException e) {
      throw new IllegalStateException("The stream could not start.", e);
    }
  }

  private void accept(Dataset<Row> batch, boolean adds) {
    batch.persist();
    try {
      // A stateful query commits its state only if the whole batch is read.
      long count = batch.count();
      Page page = DatasetText.firstRows(batch, limits);
      synchronized (this) {
        Stream<Page.TextRow> earlier = adds ? latest.rows().stream() : Stream.empty();
        latest =
            Page.of(Stream.concat(page.rows().stream(), earlier).iterator(), row -> row, limits);
        rowCount = adds ? rowCount + count : count;
        shown.accept(bundle("streaming"));
      }
    } finally {
      batch.unpersist();
    }
  }

  private void awaitEnd(StreamingQuery query) {
    String state = "stopped";
    try {
      query.awaitTermination();
    } catch (StreamingQueryException e) {
      state =
          "failed: "
              + org.apache.commons.lang3.exception.ExceptionUtils.getRootCauseMessage(e)
                  .lines()
                  .findFirst()
                  .orElse("");
    }
    synchronized (this) {
      shown.accept(bundle(state));
    }
  }

  private MimeBundle bundle(String state) {
    boolean truncated = rowCount > latest.rows().size();
    String count =
        truncated
            ? String.format(
                Locale.ROOT, "%,d of %s (truncated)", latest.rows().size(), Table.count(rowCount))
            : Table.count(rowCount);
    Table table =
        Table.of(headings, new Page(latest.rows(), truncated), limits)
            .withRowCount(count + ", " + state);
    return table.toBundle(state.equals("streaming") ? Map.of("stream", name) : Map.of());
  }
}
