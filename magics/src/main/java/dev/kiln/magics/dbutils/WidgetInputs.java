package dev.kiln.magics.dbutils;

import dev.kiln.display.json.JsonForms;
import dev.kiln.display.tables.HtmlLayout;
import dev.kiln.kernel.output.MimeBundle;
import dev.kiln.kernel.output.Output;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Shows a notebook's parameters.
 *
 * @param editable false for a child notebook, whose parameters no front end can set
 */
public record WidgetInputs(Output output, boolean editable) {
  /** Shows a parameter, and returns the way to show its later values. */
  Consumer<Widget> show(Widget widget) {
    Consumer<MimeBundle> shown = output.displayUpdatable(bundleOf(widget));
    return changed -> shown.accept(bundleOf(changed));
  }

  private MimeBundle bundleOf(Widget widget) {
    String text = output.filtered(widget.label() + ": " + widget.value());
    MimeBundle plain =
        MimeBundle.text(text).with(MimeBundle.HTML, "<code>" + HtmlLayout.escape(text) + "</code>");
    Map<String, Object> input =
        Map.of(
            "kind",
            widget.kind().name().toLowerCase(Locale.ROOT),
            "name",
            widget.name(),
            "label",
            widget.label(),
            "value",
            widget.value(),
            "choices",
            widget.choices());
    return editable ? plain.with(JsonForms.type("widget"), JsonForms.of(input)) : plain;
  }
}
