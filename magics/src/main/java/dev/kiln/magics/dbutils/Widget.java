package dev.kiln.magics.dbutils;

import static java.util.Objects.requireNonNull;

import java.util.List;

/** One parameter, with its current value. */
public record Widget(Kind kind, String name, String value, List<String> choices, String label) {
  public enum Kind {
    TEXT,
    DROPDOWN,
    COMBOBOX,
    MULTISELECT
  }

  public Widget {
    requireNonNull(value, "A widget's default can't be null.");
    choices = List.copyOf(choices);
  }

  boolean accepts(String offered) {
    return switch (kind) {
      case TEXT, COMBOBOX -> true;
      case DROPDOWN -> choices.contains(offered);
      case MULTISELECT ->
          offered.isEmpty()
              || choices.contains(offered)
              || choices.containsAll(List.of(offered.split(",", -1)));
    };
  }

  Widget withValue(String next) {
    return new Widget(kind, name, next, choices, label);
  }
}
