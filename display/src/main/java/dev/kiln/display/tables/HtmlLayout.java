package dev.kiln.display.tables;

import com.google.common.html.HtmlEscapers;
import dev.kiln.display.rows.Heading;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A table as static HTML that needs no script or style sheet, and survives sanitizing. */
public final class HtmlLayout {
  private HtmlLayout() {}

  static String of(Table table) {
    // The classes keep MathJax 2 and 3 from taking dollar signs for formulas.
    StringBuilder html =
        new StringBuilder("<div class=\"kiln-table tex2jax_ignore mathjax_ignore\">\n")
            .append("<div style=\"max-height:28em;overflow:auto\">\n")
            .append(
                "<table style=\"margin:0;table-layout:auto;white-space:pre-wrap\">\n<thead><tr>");
    for (Heading heading : table.headings()) {
      html.append(cell("th", heading, escape(heading.name())));
    }
    html.append("</tr></thead>\n<tbody>\n");
    for (List<@Nullable String> row : table.rows()) {
      html.append("<tr>");
      for (int i = 0; i < row.size(); i++) {
        String value = row.get(i);
        html.append(
            cell(
                "td",
                table.headings().get(i),
                value == null ? "<i style=\"color:gray\">NULL</i>" : escape(value)));
      }
      html.append("</tr>\n");
    }
    return html.append("</tbody>\n</table>\n</div>\n<small>")
        .append(escape(table.footer()))
        .append("</small>\n</div>")
        .toString();
  }

  private static String cell(String tag, Heading heading, String content) {
    return "<"
        + tag
        + (heading.kind() == Heading.Kind.NUMBER
            ? " style=\"text-align:right\">"
            : " style=\"text-align:left\">")
        + content
        + "</"
        + tag
        + ">";
  }

  /** JupyterLab cuts math out of the source before it parses it, unless the signs are entities. */
  public static String escape(String text) {
    return HtmlEscapers.htmlEscaper().escape(text).replace("$", "&#36;").replace("\\", "&#92;");
  }
}
