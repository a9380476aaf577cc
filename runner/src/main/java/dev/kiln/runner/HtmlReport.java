package dev.kiln.runner;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.html.HtmlEscapers;
import dev.kiln.display.json.JsonForms;
import dev.kiln.formats.NotebookCell;
import dev.kiln.home.Redactor;
import java.util.Base64;
import java.util.List;
import java.util.function.Function;
import org.commonmark.Extension;
import org.commonmark.ext.gfm.tables.TablesExtension;
import org.commonmark.parser.Parser;
import org.commonmark.renderer.html.HtmlRenderer;

/** One page with every notebook's cells and outputs. It loads nothing from anywhere. */
final class HtmlReport {
  private static final List<Extension> EXTENSIONS = List.of(TablesExtension.create());
  private static final String HEAD =
      """
      <!doctype html>
      <meta charset="utf-8">
      <meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
      <title>Kiln report</title>
      <style>
        body { font: 15px system-ui, sans-serif; max-width: 64em; margin: 2em auto; padding: 0 1em }
        header { border-bottom: 2px solid #b5482a; margin-top: 2em; font-weight: bold }
        pre { overflow: auto; font-size: 13px }
        .source { background: #f4f4f4; padding: .6em }
        .error { background: #fde8e8; padding: .6em }
        table { border-collapse: collapse; font-size: 13px }
        td, th { border-bottom: 1px solid #ddd; padding: .25em .7em }
        iframe { width: 100%; height: 20em; border: 1px solid #ddd; resize: vertical }
      </style>
      """;

  private HtmlReport() {}

  static String of(List<RunReport> reports) {
    StringBuilder html = new StringBuilder(HEAD);
    for (RunReport report : reports) {
      html.append("<header>")
          .append(escape(report.label()))
          .append(report.status() == RunStatus.PASSED ? ": passed" : ": failed")
          .append("</header>\n");
      report.steps().stream()
          .filter(RunReport.Step::failed)
          .forEach(step -> html.append(pre("error", step.name() + ": " + step.problem())));
      for (NotebookCell cell : report.notebook().cells()) {
        html.append(cell.isMarkdown() ? markdown(cell.source()) : pre("source", cell.source()));
        if (cell.isCode()) {
          cell.outputs().forEach(output -> html.append(htmlOf(output)));
        }
      }
    }
    return html.toString();
  }

  private static String htmlOf(JsonNode output) {
    JsonNode data = output.path("data");
    Function<String, String> form = type -> NotebookCell.textOf(data.path(type));
    if (data.has("text/html")) {
      // Kiln's own markup is escaped already. Anyone else's gets a frame.
      return data.has(NotebookCell.TABLE)
              || data.has(JsonForms.type("chart"))
              || data.has(JsonForms.type("widget"))
          ? form.apply("text/html") + "\n"
          : "<iframe sandbox=\"allow-scripts\" srcdoc=\""
              + escape(form.apply("text/html"))
              + "\"></iframe>\n";
    }
    for (String type : List.of("image/png", "image/jpeg", "image/gif", "image/svg+xml")) {
      if (data.has(type)) {
        String encoded =
            type.endsWith("xml")
                ? Base64.getEncoder().encodeToString(form.apply(type).getBytes(UTF_8))
                : form.apply(type);
        return "<img alt=\"\" src=\"data:" + type + ";base64," + escape(encoded) + "\">\n";
      }
    }
    if (output.has("traceback")) {
      return pre(
          "error",
          output.path("traceback").valueStream().map(JsonNode::asText).collect(joining("\n")));
    }
    return data.has("text/markdown")
        ? markdown(form.apply("text/markdown"))
        : pre("text", form.apply("text/plain") + NotebookCell.textOf(output.path("text")));
  }

  private static String markdown(String text) {
    return HtmlRenderer.builder()
        .extensions(EXTENSIONS)
        .escapeHtml(true)
        .sanitizeUrls(true)
        .build()
        .render(Parser.builder().extensions(EXTENSIONS).build().parse(text));
  }

  private static String pre(String style, String text) {
    return "<pre class=\"" + style + "\">" + escape(text) + "</pre>\n";
  }

  private static String escape(String text) {
    return HtmlEscapers.htmlEscaper().escape(Redactor.PROCESS.redact(text));
  }
}
