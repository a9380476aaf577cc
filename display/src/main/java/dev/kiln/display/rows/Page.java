package dev.kiln.display.rows;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.jspecify.annotations.Nullable;
import scala.jdk.javaapi.CollectionConverters;
import scala.reflect.ClassTag$;

/**
 * The start of a table, as text, within limits of rows and bytes.
 *
 * @param truncated whether anything was left out
 */
public record Page(List<TextRow> rows, boolean truncated) implements Serializable {
  /**
   * The most columns that a table shows. Spark's time to plan a query grows faster than their
   * number.
   */
  public static final int MAX_COLUMNS = 2000;

  public static final int MEGABYTE = 1_024_000;

  /** No round of tasks can send the driver more than this many times the byte limit. */
  private static final int MAX_PARTITIONS_AT_ONCE = 64;

  private static final int MAX_EXPANDABLE_CHARS = 2 * MEGABYTE;

  public record Limits(int rows, int bytes) implements Serializable {}

  /**
   * One row's values, and their columns.
   *
   * @param nested by position, the JSON of each struct, array or map that can be expanded
   * @param clipped whether values were cut, as the row alone is over the byte limit
   */
  public record TextRow(
      List<Heading> columns,
      List<@Nullable String> values,
      Map<Integer, String> nested,
      boolean clipped)
      implements Serializable {
    long bytes() {
      return values.stream()
          .mapToLong(value -> value == null ? 0 : value.getBytes(UTF_8).length)
          .sum();
    }

    /** Cuts the values that are longer than their share. */
    TextRow clippedTo(int bytes) {
      int share = Math.max(1, bytes / values.size() / 4);
      List<@Nullable String> cut = new ArrayList<>();
      for (String value : values) {
        boolean fits = value == null || value.codePointCount(0, value.length()) <= share;
        cut.add(
            fits
                ? value
                : requireNonNull(value).substring(0, value.offsetByCodePoints(0, share)) + "…");
      }
      return new TextRow(columns, cut, Map.of(), true);
    }
  }

  public interface Formatter<T> extends Serializable {
    TextRow format(T item);
  }

  /** A class, since Spark parses the bytecode around a lambda before each job. */
  private record PartitionPage<T>(Formatter<T> formatter, Limits limits, int count)
      implements scala.Function2<TaskContext, scala.collection.Iterator<T>, Page>, Serializable {
    @Override
    public Page apply(TaskContext task, scala.collection.Iterator<T> items) {
      return of(CollectionConverters.asJava(items.take(count)), formatter, limits);
    }
  }

  /** Whether a nested value with this text is worth sending a second time, as JSON. */
  public static boolean isExpandable(@Nullable String text) {
    return text != null && text.length() <= MAX_EXPANDABLE_CHARS;
  }

  /** Takes from an iterator only as much as the limits allow, and one item more. */
  public static <T> Page of(Iterator<T> items, Formatter<T> formatter, Limits limits) {
    List<TextRow> rows = new ArrayList<>();
    long bytes = 0;
    while (rows.size() < limits.rows() && items.hasNext()) {
      TextRow row = formatter.format(items.next());
      bytes += row.bytes();
      if (bytes > limits.bytes()) {
        return new Page(rows.isEmpty() ? List.of(row.clippedTo(limits.bytes())) : rows, true);
      }
      rows.add(row);
    }
    return new Page(rows, items.hasNext());
  }

  /**
   * Reads partitions in order, a few more in each round. Each task formats and limits its own rows,
   * so a huge value never travels.
   *
   * @param count how many of the RDD's items belong to the table at all
   */
  public static <T> Page of(JavaRDD<T> items, Formatter<T> formatter, Limits limits, int count) {
    List<TextRow> rows = new ArrayList<>();
    long bytes = 0;
    int partitions = items.getNumPartitions();
    for (int from = 0, batch = 1;
        from < partitions;
        from += batch, batch = Math.min(batch * 4, MAX_PARTITIONS_AT_ONCE)) {
      List<Object> round =
          IntStream.range(from, Math.min(from + batch, partitions))
              .<Object>mapToObj(index -> index)
              .toList();
      Object pages =
          items
              .context()
              .runJob(
                  items.rdd(),
                  new PartitionPage<>(formatter, limits, count),
                  CollectionConverters.asScala(round).toSeq(),
                  ClassTag$.MODULE$.apply(Page.class));
      for (Page part : (Page[]) pages) {
        for (TextRow row :
            part.rows().subList(0, Math.min(part.rows().size(), count - rows.size()))) {
          bytes += row.bytes();
          if (rows.size() == limits.rows()
              || (!rows.isEmpty() && (row.clipped() || bytes > limits.bytes()))) {
            return new Page(rows, true);
          }
          rows.add(row);
        }
        if (part.truncated() || rows.size() == count) {
          return new Page(rows, rows.size() < count || rows.stream().anyMatch(TextRow::clipped));
        }
      }
    }
    return new Page(rows, false);
  }
}
