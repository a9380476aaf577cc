package dev.kiln.display.tables;

import dev.kiln.display.json.JsonForms;
import dev.kiln.display.rows.Heading;
import dev.kiln.display.rows.Page;
import dev.kiln.home.Redactor;
import dev.kiln.kernel.output.MimeBundle;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A table that is ready to show: every value is text or null.
 *
 * @param nested for each nested column, by position, each row's value as JSON
 * @param rowCount how many rows there are, and whether they are all, in words
 * @param columnCount how many columns the data has, which may be more than are shown
 */
public record Table(
    List<Heading> headings,
    List<List<@Nullable String>> rows,
    Map<Integer, List<@Nullable String>> nested,
    boolean truncated,
    String rowCount,
    int columnCount) {

  /** Lays rows out by position, or by name where they don't all have the same columns. */
  public static Table of(List<Heading> known, Page page, Page.Limits limits) {
    List<Heading> all = headingsOf(known, page);
    List<Heading> headings = all.subList(0, Math.min(all.size(), Page.MAX_COLUMNS));
    List<String> names = namesOf(headings);
    List<List<@Nullable String>> rows = new ArrayList<>();
    Map<Integer, List<@Nullable String>> nested = new TreeMap<>();
    for (Page.TextRow row : page.rows()) {
      List<String> own = namesOf(row.columns());
      boolean inOrder = areInOrder(own, names);
      Map<String, Integer> positions = inOrder ? Map.of() : positionsOf(own);
      List<@Nullable String> values = new ArrayList<>();
      for (int i = 0; i < names.size(); i++) {
        int at = inOrder ? i : positions.getOrDefault(names.get(i), -1);
        String value = at < 0 ? null : row.values().get(at);
        // Before the layout, whose escapes and widths would give a secret away.
        values.add(value == null ? null : Redactor.PROCESS.redact(value));
        if (headings.get(i).kind() == Heading.Kind.NESTED) {
          nested.computeIfAbsent(i, unused -> new ArrayList<>()).add(row.nested().get(at));
        }
      }
      rows.add(values);
    }
    return new Table(
        headings, rows, nested, page.truncated(), rowCountOf(page, limits), all.size());
  }

  static String count(long rows) {
    return String.format(Locale.ROOT, "%,d %s", rows, rows == 1 ? "row" : "rows");
  }

  boolean lacksColumns() {
    return columnCount > headings.size();
  }

  String footer() {
    return lacksColumns()
        ? String.format(
            Locale.ROOT,
            "%s; the first %,d of %,d columns (truncated)",
            rowCount,
            headings.size(),
            columnCount)
        : rowCount;
  }

  Table withRowCount(String text) {
    return new Table(headings, rows, nested, truncated, text, columnCount);
  }

  /**
   * {@code ordered} tells {@code kiln run --check} whether the order of the rows means anything.
   */
  public MimeBundle toBundle(boolean ordered) {
    return toBundle(Map.of("ordered", ordered));
  }

  public MimeBundle toBundle(Map<String, ?> extra) {
    List<Map<String, String>> columns =
        headings.stream()
            .map(
                heading ->
                    Map.of(
                        "name",
                        heading.name(),
                        "type",
                        heading.type(),
                        "kind",
                        heading.kind().name().toLowerCase(Locale.ROOT)))
            .toList();
    Map<String, Object> data = new TreeMap<>(extra);
    data.putAll(
        Map.of(
            "columns",
            columns,
            "rows",
            rows,
            "nested",
            nested,
            "truncated",
            truncated,
            "footer",
            footer()));
    return MimeBundle.text(PipeLayout.of(this))
        .with(MimeBundle.HTML, HtmlLayout.of(this))
        .with(JsonForms.type("table"), JsonForms.of(data));
  }

  private static List<Heading> headingsOf(List<Heading> known, Page page) {
    List<Heading> headings =
        new ArrayList<>(
            known.isEmpty() && !page.rows().isEmpty() ? page.rows().get(0).columns() : known);
    List<String> names = new ArrayList<>(namesOf(headings));
    Map<String, Integer> positions = positionsOf(names);
    for (List<Heading> columns :
        page.rows().stream().map(Page.TextRow::columns).distinct().toList()) {
      boolean inOrder = areInOrder(namesOf(columns), names);
      for (int i = 0; i < columns.size(); i++) {
        Heading column = columns.get(i);
        int at =
            inOrder && i < headings.size()
                ? i
                : positions.computeIfAbsent(column.name(), unused -> headings.size());
        if (at == headings.size()) {
          headings.add(column);
          names.add(column.name());
        } else {
          headings.set(at, headings.get(at).merge(column));
        }
      }
    }
    return headings;
  }

  /**
   * Whether the columns that can be shown are the same. Names may repeat, so they are no keys then.
   */
  private static boolean areInOrder(List<String> some, List<String> others) {
    return some.subList(0, Math.min(some.size(), Page.MAX_COLUMNS))
        .equals(others.subList(0, Math.min(others.size(), Page.MAX_COLUMNS)));
  }

  private static Map<String, Integer> positionsOf(List<String> names) {
    Map<String, Integer> positions = new HashMap<>();
    IntStream.range(0, names.size()).forEach(i -> positions.putIfAbsent(names.get(i), i));
    return positions;
  }

  private static List<String> namesOf(List<Heading> headings) {
    return headings.stream().map(Heading::name).toList();
  }

  private static String rowCountOf(Page page, Page.Limits limits) {
    String count = count(page.rows().size());
    if (!page.truncated()) {
      return count;
    }
    return "The first "
        + count
        + (page.rows().size() == limits.rows()
            ? " (truncated)"
            : " (truncated at " + limits.bytes() / Page.MEGABYTE + " MB)");
  }
}
