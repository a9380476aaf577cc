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
import java.util.TreeSet;

/** {@code dbutils.widgets}: a notebook's parameters, all of them text. Thread-safe. */
public final class Widgets {
  private static final int MAX_CHOICES = 1024;
  private static final String HIDDEN = "[REDACTED]";

  /** The exception that Databricks notebooks know by this name. */
  public static final class InputWidgetNotDefined extends RuntimeException {
    private static final long serialVersionUID = 1L;

    InputWidgetNotDefined(String name) {
      super("No input widget named " + name + " is defined");
    }
  }

  private final Map<String, Widget> byName = new LinkedHashMap<>();
  private final Map<String, List<String>> picked = new HashMap<>();
  private final Set<String> inUse = new HashSet<>();
  private final Set<String> readByCell = new TreeSet<>();
  private Map<String, String> passed = Map.of();
  private List<WidgetBar.Input> shown = List.of();
  private boolean isFresh = true;
  private final WidgetBar bar;

  public Widgets(WidgetBar bar) {
    this.bar = bar;
  }

  /** Sets a parameter, as its input does. The value outlasts defining the parameter again. */
  public synchronized void set(String name, List<String> asShown) {
    Widget widget = byName.get(name);
    List<String> selection =
        asShown.stream().map(text -> widget == null ? text : widget.choiceShownAs(text)).toList();
    if (widget != null && widget.selectionOf(selection).isEmpty()) {
      throw new IllegalArgumentException(
          "'"
              + String.join(",", selection)
              + "' is not among the choices of "
              + name
              + ": "
              + widget.choices());
    }
    picked.put(name, List.copyOf(selection));
    passed = new LinkedHashMap<>(passed);
    passed.remove(name);
    show();
  }

  /** Takes the widgets that a notebook was saved with, unless this kernel has had any. */
  public synchronized void restore(List<WidgetBar.Input> saved) {
    if (isFresh) {
      // A secret is saved only as the word that hides it, which must not become the value.
      for (WidgetBar.Input input : saved) {
        if (!input.widget().toString().contains(HIDDEN)) {
          byName.put(input.widget().name(), input.widget());
        }
        if (input.picked() && !input.selected().toString().contains(HIDDEN)) {
          picked.put(input.widget().name(), input.selected());
        }
      }
      show();
    }
  }

  /** The widgets, with what a cell would get of each. */
  public synchronized List<WidgetBar.Input> inputs() {
    return byName.values().stream()
        .map(widget -> new WidgetBar.Input(widget, selectionOf(widget), pickOf(widget).isPresent()))
        .toList();
  }

  /** Tells the bar what the cell has read, so that a change can run it again. */
  public synchronized void cellEnded() {
    if (!readByCell.isEmpty()) {
      bar.read(readByCell);
      readByCell.clear();
    }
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
    show();
    return () -> {
      synchronized (this) {
        passed = before;
        show();
      }
    };
  }

  /** The names that the notebook has defined or asked for. */
  public synchronized Set<String> namesInUse() {
    return Set.copyOf(inUse);
  }

  /** Notes that the running cell reads a parameter. */
  public synchronized void noteUse(String name) {
    inUse.add(name);
    readByCell.add(name);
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
    String value = values().get(name);
    if (value == null) {
      throw new InputWidgetNotDefined(name);
    }
    return value;
  }

  /** Reads a parameter, or gives the fallback if it isn't defined. */
  public String getArgument(String name, String fallback) {
    noteUse(name);
    return values().getOrDefault(name, fallback);
  }

  /** Reads a multiselect as a list, which keeps apart choices that have commas. */
  public synchronized List<String> getList(String name) {
    String value = get(name);
    return byName.containsKey(name) ? selectionOf(byName.get(name)) : List.of(value);
  }

  /** Reads all parameters, in the order of their definition. */
  public synchronized Map<String, String> getAll() {
    readByCell.addAll(byName.keySet());
    return values();
  }

  /** All parameters, for a caller that will note which of them it uses. */
  public synchronized Map<String, String> values() {
    Map<String, String> values = new LinkedHashMap<>();
    byName.forEach((name, widget) -> values.put(name, String.join(",", selectionOf(widget))));
    values.putAll(passed);
    return values;
  }

  /** The same, less the values that were passed for these variables and for no widget. */
  public synchronized Map<String, String> valuesBeside(Set<String> variables) {
    Map<String, String> values = values();
    values.keySet().removeIf(name -> variables.contains(name) && !byName.containsKey(name));
    return values;
  }

  /** Removes a parameter. */
  public synchronized void remove(String name) {
    picked.remove(name);
    if (byName.remove(name) == null) {
      throw new InputWidgetNotDefined(name);
    }
    show();
  }

  /** Removes all parameters. */
  public synchronized void removeAll() {
    picked.keySet().removeAll(byName.keySet());
    byName.clear();
    show();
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
    inUse.add(widget.name());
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
    byName.put(widget.name(), given == null ? widget : widget.withValue(given));
    bar.defined(widget, requireNonNull(values().get(widget.name())));
    show();
  }

  private List<String> selectionOf(Widget widget) {
    return Optional.ofNullable(passed.get(widget.name()))
        .map(given -> widget.selectionOf(List.of(given)).orElse(List.of(given)))
        .or(() -> pickOf(widget))
        .or(() -> widget.selectionOf(List.of(widget.value())))
        .orElse(List.of(widget.value()));
  }

  private Optional<List<String>> pickOf(Widget widget) {
    return Optional.ofNullable(picked.get(widget.name())).flatMap(widget::selectionOf);
  }

  private void show() {
    List<WidgetBar.Input> now = inputs();
    if (!now.equals(shown)) {
      isFresh = false;
      shown = now;
      bar.changed(now);
    }
  }
}
