package dev.kiln.magics.dbutils;

import dev.kiln.display.json.JsonForms;
import dev.kiln.display.tables.HtmlLayout;
import dev.kiln.kernel.output.MimeBundle;
import dev.kiln.kernel.output.Output;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Tells a front end about a notebook's parameters. JupyterLab shows them in a bar, and others get a
 * line under the cell.
 *
 * @param editable false for a child notebook, whose parameters no front end can set
 */
public record WidgetBar(Output output, boolean editable) {
  /**
   * One widget as the bar shows it, and the notebook saves it.
   *
   * @param picked whether the user chose the selection, which then outlasts a new default
   */
  public record Input(Widget widget, List<String> selected, boolean picked) {}

  void defined(Widget widget, String value) {
    String text = output.filtered(widget.label() + ": " + value);
    MimeBundle plain =
        MimeBundle.text(text).with(MimeBundle.HTML, "<code>" + HtmlLayout.escape(text) + "</code>");
    output.display(
        editable
            ? plain.with(JsonForms.type("widget"), JsonForms.of(Map.of("label", widget.label())))
            : plain);
  }

  void changed(List<Input> inputs) {
    announce(Map.of("inputs", inputs));
  }

  /** Says which parameters the cell that has just ended read. */
  void read(Set<String> names) {
    announce(Map.of("read", names));
  }

  private void announce(Map<String, ?> news) {
    if (editable) {
      output.announce(new MimeBundle(Map.of(JsonForms.type("widgets"), JsonForms.of(news))));
    }
  }
}
