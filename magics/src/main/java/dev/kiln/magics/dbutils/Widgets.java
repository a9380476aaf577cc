package dev.kiln.magics.dbutils;

import static java.util.Objects.requireNonNull;

import dev.kiln.magics.help.Help;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** {@code dbutils.widgets}: a notebook's parameters, all of them text. Thread-safe. */
public final class Widgets {
  private static final int MAX_CHOICES = 1024;

  /** The exception that Databricks notebooks know by this name. */
  public static final class InputWidgetNotDefined extends RuntimeException {
    private static final long serialVersionUID = 1L;

    InputWidgetNotDefined(String name) {
      super("No input widget named " + name + " is defined");
    }
  }

  private final Map<String, Widget> byName = new LinkedHashMap<>();
  private final Map<String, Consumer<Widget>> inputs = new HashMap<>();
  private final Map<String, String> chosen = new HashMap<>();
  private final Set<String> inUse = new HashSet<>();
  private Map<String, String> passed = Map.of();
  private final WidgetInputs view;

  public Widgets(WidgetInputs view) {
    this.view = view;
  }

  /** Sets a parameter, as its input does. The value outlasts defining the parameter again. */
  public synchronized void set(String name, String value) {
    Widget widget = byName.get(name);
    if (widget != null) {
      if (!widget.accepts(value)) {
        throw new IllegalArgumentException(
            "'" + value + "' is not among the choices of " + name + ": " + widget.choices());
      }
      byName.put(name, widget.withValue(value));
      requireNonNull(inputs.get(name)).accept(widget.withValue(value));
    }
    chosen.put(name, value);
    passed = new LinkedHashMap<>(passed);
    passed.remove(name);
  }

  /**
   * Takes values from whoever runs the notebook. They can be read even where no widget is defined.
   *
   * @return the way to take them back
   */
  public synchronized Runnable pass(Map<String, String> values) {
    Map<String, String> before = passed;
    passed = new LinkedHashMap<>(before);
    passed.putAll(values);
    return () -> {
      synchronized (this) {
        passed = before;
      }
    };
  }

  /** The names that the notebook has defined or asked for. */
  public synchronized Set<String> namesInUse() {
    return Set.copyOf(inUse);
  }

  /** Notes that the notebook has a use for a parameter. */
  public synchronized void noteUse(String name) {
    inUse.add(name);
  }

  /** Defines a parameter that takes any text. */
  public void text(String name, String defaultValue) {
    text(name, defaultValue, name);
  }

  /** Defines a parameter that takes any text, with a label. */
  public void text(String name, String defaultValue, String label) {
    define(new Widget(Widget.Kind.TEXT, name, defaultValue, List.of(), label));
  }

  /** Defines a parameter that takes one of the choices. */
  public void dropdown(String name, String defaultValue, List<String> choices) {
    dropdown(name, defaultValue, choices, name);
  }

  /** Defines a parameter that takes one of the choices, with a label. */
  public void dropdown(String name, String defaultValue, List<String> choices, String label) {
    define(new Widget(Widget.Kind.DROPDOWN, name, defaultValue, choices, label));
  }

  /** Defines a parameter that offers choices and takes any text. */
  public void combobox(String name, String defaultValue, List<String> choices) {
    combobox(name, defaultValue, choices, name);
  }

  /** Defines a parameter that offers choices and takes any text, with a label. */
  public void combobox(String name, String defaultValue, List<String> choices, String label) {
    define(new Widget(Widget.Kind.COMBOBOX, name, defaultValue, choices, label));
  }

  /** Defines a parameter that takes several of the choices, joined by commas. */
  public void multiselect(String name, String defaultValue, List<String> choices) {
    multiselect(name, defaultValue, choices, name);
  }

  /** Defines a parameter that takes several of the choices, with a label. */
  public void multiselect(String name, String defaultValue, List<String> choices, String label) {
    define(new Widget(Widget.Kind.MULTISELECT, name, defaultValue, choices, label));
  }

  /** Reads a parameter. */
  public String get(String name) {
    noteUse(name);
    String value = getAll().get(name);
    if (value == null) {
      throw new InputWidgetNotDefined(name);
    }
    return value;
  }

  /** Reads a parameter, or gives the fallback if it isn't defined. */
  public String getArgument(String name, String fallback) {
    noteUse(name);
    return getAll().getOrDefault(name, fallback);
  }

  /** Reads all parameters, in the order of their definition. */
  public synchronized Map<String, String> getAll() {
    Map<String, String> values = new LinkedHashMap<>();
    byName.forEach((name, widget) -> values.put(name, widget.value()));
    values.putAll(passed);
    return values;
  }

  /** Removes a parameter. */
  public synchronized void remove(String name) {
    chosen.remove(name);
    if (byName.remove(name) == null) {
      throw new InputWidgetNotDefined(name);
    }
  }

  /** Removes all parameters. */
  public synchronized void removeAll() {
    chosen.keySet().removeAll(byName.keySet());
    byName.clear();
  }

  /** Lists the methods. */
  public void help() {
    System.out.println(Help.of("widgets").summary());
  }

  /** Describes one method. */
  public void help(String method) {
    System.out.println(Help.of("widgets").details(method));
  }

  private synchronized void define(Widget widget) {
    if (widget.choices().size() > MAX_CHOICES) {
      throw new IllegalArgumentException(
          "A widget can have 1,024 choices at most, and "
              + widget.name()
              + " has "
              + widget.choices().size());
    }
    if (!widget.accepts(widget.value())) {
      throw new IllegalArgumentException(
          "The default of "
              + widget.name()
              + ", '"
              + widget.value()
              + "', is not among its choices "
              + widget.choices());
    }
    noteUse(widget.name());
    String given = passed.get(widget.name());
    if (given != null && !widget.accepts(given)) {
      throw new IllegalArgumentException(
          "The parameter "
              + widget.name()
              + " can't be '"
              + given
              + "'. Its choices are "
              + widget.choices());
    }
    Widget current =
        Optional.ofNullable(given != null ? given : chosen.get(widget.name()))
            .filter(widget::accepts)
            .map(widget::withValue)
            .orElse(widget);
    byName.put(widget.name(), current);
    inputs.put(widget.name(), view.show(current));
  }
}
