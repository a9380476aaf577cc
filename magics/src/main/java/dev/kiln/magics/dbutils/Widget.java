package dev.kiln.magics.dbutils;

import static java.util.Objects.requireNonNull;

import dev.kiln.home.Redactor;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The definition of one parameter. Its value is the default. */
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
    return selectionOf(List.of(offered)).isPresent();
  }

  /**
   * What some texts select: one value, or any of a multiselect's choices, which may come joined.
   */
  Optional<List<String>> selectionOf(List<String> offered) {
    if (kind == Kind.MULTISELECT) {
      return choices.containsAll(offered) ? Optional.of(offered) : split(String.join(",", offered));
    }
    return Optional.of(offered)
        .filter(one -> one.size() == 1 && (kind != Kind.DROPDOWN || choices.containsAll(one)));
  }

  /** The one choice that reads as this text once its secrets are hidden, or else the text. */
  String choiceShownAs(String text) {
    List<String> alike =
        choices.stream().filter(choice -> Redactor.PROCESS.redact(choice).equals(text)).toList();
    return alike.size() == 1 ? alike.get(0) : text;
  }

  /** A choice may have commas of its own, so each cut is tried. */
  private Optional<List<String>> split(String joined) {
    String closed = joined.isEmpty() ? "" : joined + ",";
    NavigableMap<Integer, List<String>> readUpTo = new TreeMap<>(Map.of(0, List.of()));
    for (var read = readUpTo.pollFirstEntry(); read != null; read = readUpTo.pollFirstEntry()) {
      if (read.getKey() == closed.length()) {
        return Optional.of(read.getValue());
      }
      for (String choice : choices) {
        if (closed.startsWith(choice + ",", read.getKey())) {
          readUpTo.putIfAbsent(
              read.getKey() + choice.length() + 1,
              Stream.concat(read.getValue().stream(), Stream.of(choice)).toList());
        }
      }
    }
    return Optional.empty();
  }

  Widget withValue(String next) {
    return new Widget(kind, name, next, choices, label);
  }
}
