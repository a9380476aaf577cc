package dev.kiln.display;

import static java.util.Objects.requireNonNull;

import dev.kiln.display.charts.Chart;
import dev.kiln.display.images.FileStoreImages;
import dev.kiln.display.images.Pictures;
import dev.kiln.display.json.JsonForms;
import dev.kiln.display.results.Results;
import dev.kiln.display.rows.Heading;
import dev.kiln.display.rows.Page;
import dev.kiln.display.rows.internal.DatasetText;
import dev.kiln.display.tables.LiveTable;
import dev.kiln.display.tables.PipeLayout;
import dev.kiln.display.tables.Table;
import dev.kiln.display.tables.ValueRows;
import dev.kiln.kernel.output.MimeBundle;
import dev.kiln.kernel.output.Output;
import dev.kiln.kernel.output.ValueText;
import java.awt.image.RenderedImage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.stream.BaseStream;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaRDDLike;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/** Chooses how a value is shown, and shows it. */
public final class Display {
  public static final int DEFAULT_ROWS = 1000;

  private static final int MAX_ROWS = 100_000;
  private static final int MAX_MEGABYTES = 20;
  private static final int MAX_TEXT_CHARS = 100_000;

  private final Output output;
  private final FileStoreImages images;
  private final Results results = new Results();

  public Display(Output output, FileStoreImages images) {
    this.output = output;
    this.images = images;
  }

  /** Returns the output's id, for {@link #update}. */
  public String show(@Nullable Object value, int maxRows) {
    if (value instanceof Dataset<?> stream && stream.isStreaming()) {
      LiveTable.show(stream, limitsFor(maxRows), output);
      return output.newDisplayId();
    }
    return output.displayWithId(render(value, maxRows));
  }

  public void update(String id, MimeBundle bundle) {
    output.update(id, bundle);
  }

  /** A value in the forms that are named, or with none named as {@link #show} has it. */
  public MimeBundle render(@Nullable Object value, List<String> mimeTypes) {
    return mimeTypes.isEmpty()
        ? render(value, DEFAULT_ROWS)
        : new NamedForms(output, images).of(value, mimeTypes);
  }

  /** The values that a cell's end shows as more than text. */
  public Optional<MimeBundle> asCellValue(@Nullable Object value) {
    return value instanceof MimeBundle || value instanceof RenderedImage
        ? Optional.of(render(value, DEFAULT_ROWS))
        : Optional.empty();
  }

  private MimeBundle render(@Nullable Object value, int maxRows) {
    if (value instanceof MimeBundle rendered) {
      return rendered;
    }
    try {
      return Pictures.of(value)
          .or(
              () ->
                  tableOf(value, limitsFor(maxRows))
                      .map(
                          table ->
                              table.headings().isEmpty()
                                  ? MimeBundle.text("OK")
                                  : table.toBundle(
                                      value instanceof Dataset<?> data
                                          ? Map.of(
                                              "ordered",
                                              isOrdered(value),
                                              "result",
                                              results.keep(data))
                                          : Map.of("ordered", isOrdered(value)))))
          .orElseGet(() -> MimeBundle.text(ValueText.of(value, MAX_TEXT_CHARS, output::filtered)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Fetches rows as {@link #show} would, and shows nothing. */
  public static void rehearse(Dataset<?> data) {
    datasetTable(data, limitsFor(DEFAULT_ROWS));
  }

  /** The Datasets behind the tables that were shown. */
  public Results results() {
    return results;
  }

  /** A Dataset's first rows as the JSON that the extension shows. */
  public static String previewOf(Dataset<?> data) {
    return requireNonNull(
        datasetTable(data, limitsFor(DEFAULT_ROWS))
            .toBundle(true)
            .forms()
            .get(JsonForms.type("table")));
  }

  public Chart chart(Dataset<?> data) {
    return new Chart(output::display, data);
  }

  public void showHtml(String html) {
    output.display(
        MimeBundle.text(html)
            .with(MimeBundle.HTML, images.embedIn(html))
            .with(JsonForms.type("frame"), "{}"));
  }

  public void showMarkdown(String markdown) {
    output.display(MimeBundle.text(markdown).with("text/markdown", images.embedIn(markdown)));
  }

  /** Shows records under their columns' names, even if there are none of them. */
  public <T extends Record> void showRecords(List<T> records, Class<T> type) {
    output.display(recordTable(records, type, limitsFor(DEFAULT_ROWS)).toBundle(true));
  }

  /** Records as a plain-text table with no limit, for a terminal. */
  public static <T extends Record> String asText(List<T> records, Class<T> type) {
    return PipeLayout.of(
        recordTable(records, type, new Page.Limits(Integer.MAX_VALUE, Integer.MAX_VALUE)));
  }

  private static Table recordTable(Iterable<?> records, Class<?> type, Page.Limits limits) {
    List<Heading> headings =
        Arrays.stream(type.getRecordComponents())
            .map(component -> ValueRows.heading(component.getName(), component.getType()))
            .toList();
    return Table.of(headings, Page.of(records.iterator(), ValueRows::of, limits), limits);
  }

  private static Page.Limits limitsFor(int rows) {
    if (rows < 1 || rows > MAX_ROWS) {
      throw new IllegalArgumentException("display shows between 1 and 100,000 rows, not " + rows);
    }
    return new Page.Limits(
        rows, Page.MEGABYTE * Math.min(MAX_MEGABYTES, 2 * Math.max(1, rows / DEFAULT_ROWS)));
  }

  private static boolean isOrdered(@Nullable Object value) {
    if (value instanceof Set<?> || value instanceof Map<?, ?>) {
      return Stream.of(SortedSet.class, SortedMap.class, LinkedHashSet.class, LinkedHashMap.class)
          .anyMatch(type -> type.isInstance(value));
    }
    return !(value instanceof Dataset<?> data) || DatasetText.isSorted(data);
  }

  private static Optional<Table> tableOf(@Nullable Object value, Page.Limits limits) {
    if (value instanceof Dataset<?> data) {
      return Optional.of(datasetTable(data, limits));
    }
    if (value instanceof JavaRDDLike<?, ?> rdd) {
      return tableOf(rdd.rdd(), limits);
    }
    if (value instanceof RDD<?> rdd) {
      return Optional.of(
          Table.of(
              List.of(),
              Page.of(rdd.toJavaRDD(), ValueRows::of, limits, Integer.MAX_VALUE),
              limits));
    }
    if (value instanceof List<?> list && !list.isEmpty() && list.get(0) instanceof Record first) {
      return Optional.of(recordTable(list, first.getClass(), limits));
    }
    return itemsOf(value)
        .map(items -> Table.of(List.of(), Page.of(items, ValueRows::of, limits), limits));
  }

  private static Table datasetTable(Dataset<?> data, Page.Limits limits) {
    List<Heading> headings = Arrays.stream(data.schema().fields()).map(Heading::of).toList();
    return Table.of(
        headings,
        headings.isEmpty() ? new Page(List.of(), false) : DatasetText.firstRows(data, limits),
        limits);
  }

  private static Optional<Iterator<?>> itemsOf(@Nullable Object value) {
    if (value instanceof Map<?, ?> map) {
      return Optional.of(map.entrySet().iterator());
    }
    if (value instanceof Iterable<?> items && !(value instanceof Path)) {
      return Optional.of(items.iterator());
    }
    if (value instanceof BaseStream<?, ?> stream) {
      return Optional.of(stream.iterator());
    }
    if (value instanceof Record || value instanceof Row) {
      return Optional.of(List.of(value).iterator());
    }
    return Optional.ofNullable(value)
        .filter(any -> any.getClass().isArray())
        .map(array -> ValueText.elementsOf(array).iterator());
  }
}
