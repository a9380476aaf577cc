package dev.kiln.magics.dbutils;

import static java.util.Objects.requireNonNull;

import java.util.List;

/** The definition of one parameter. */
record Widget(Kind kind, String name, String defaultValue, List<String> choices, String label) {
  enum Kind {
    TEXT,
    DROPDOWN,
    COMBOBOX,
    MULTISELECT
  }

  Widget {
    requireNonNull(defaultValue, "A widget's default can't be null.");
    choices = List.copyOf(choices);
  }

  boolean accepts(String value) {
    return switch (kind) {
      case TEXT, COMBOBOX -> true;
      case DROPDOWN -> choices.contains(value);
      case MULTISELECT ->
          value.isEmpty()
              || choices.contains(value)
              || choices.containsAll(List.of(value.split(",", -1)));
    };
  }
}
