package dev.kiln.magics.display;

import dev.kiln.home.Redactor;
import dev.kiln.kernel.output.MimeBundle;
import dev.kiln.spark.rows.Page;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A table that is ready to show: every value is text or null.
 *
 * @param limits what it was cut to, if it is truncated
 */
record Table(
    List<Heading> headings,
    List<List<@Nullable String>> rows,
    boolean truncated,
    Page.Limits limits) {
  record Heading(String name, boolean numeric) {}

  /** Lays rows out by position, or by name where they don't all have the given columns. */
  static Table of(List<Heading> known, Page page, Page.Limits limits) {
    List<Heading> headings = new ArrayList<>(known);
    List<String> names = new ArrayList<>(known.stream().map(Heading::name).toList());
    List<List<@Nullable String>> rows = new ArrayList<>();
    for (Page.TextRow row : page.rows()) {
      if (!row.columns().equals(names)) {
        List<String> added =
            names.isEmpty()
                ? row.columns()
                : row.columns().stream().filter(name -> !names.contains(name)).toList();
        names.addAll(added);
        added.forEach(name -> headings.add(new Heading(name, false)));
      }
    }
    for (Page.TextRow row : page.rows()) {
      boolean inOrder = row.columns().equals(names);
      List<@Nullable String> values = new ArrayList<>();
      for (int i = 0; i < names.size(); i++) {
        int at = inOrder ? i : row.columns().indexOf(names.get(i));
        String value = at < 0 ? null : row.values().get(at);
        // Before the layout, whose escapes and widths would give a secret away.
        values.add(value == null ? null : Redactor.PROCESS.redact(value));
      }
      rows.add(values);
    }
    return new Table(headings, rows, page.truncated(), limits);
  }

  MimeBundle toBundle() {
    return MimeBundle.text(PipeLayout.of(this)).with(MimeBundle.HTML, HtmlLayout.of(this));
  }

  String footer() {
    String count =
        String.format(Locale.ROOT, "%,d %s", rows.size(), rows.size() == 1 ? "row" : "rows");
    if (!truncated) {
      return count;
    }
    return rows.size() == limits.rows()
        ? "The first " + count + " (truncated)"
        : String.format(
            Locale.ROOT,
            "The first %s (truncated at %,d MB)",
            count,
            limits.bytes() / Display.MEGABYTE);
  }
}
