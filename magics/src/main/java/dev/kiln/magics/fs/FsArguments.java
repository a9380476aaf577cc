package dev.kiln.magics.fs;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** The words of a file command, matched to the parameters of its {@code dbutils.fs} method. */
final class FsArguments {
  private static final Map<Character, String> SHORT_OPTIONS =
      Map.of('r', "recurse", 'R', "recurse", 'f', "overwrite");

  private final String method;
  private final List<String> parameters;
  private final Map<String, String> values = new HashMap<>();

  private final Map<String, String> patterns = new HashMap<>();

  FsArguments(String method, List<String> parameters, List<Words.Word> words) {
    this.method = method;
    this.parameters = parameters;
    List<Words.Word> positional = new ArrayList<>();
    for (Words.Word word : words) {
      if (!word.quoted() && word.text().matches("(?s)--\\w+(=.*)?")) {
        String[] option = word.text().substring(2).split("=", 2);
        name(option[0], option.length == 2 ? option[1] : "true");
        patterns.put(option[0], word.pattern().substring(word.pattern().indexOf('=') + 1));
      } else if (!word.quoted() && word.text().matches("-[a-zA-Z]+")) {
        word.text().chars().skip(1).forEach(letter -> shortOption((char) letter));
      } else {
        positional.add(word);
      }
    }
    List<String> open = parameters.stream().filter(name -> !values.containsKey(name)).toList();
    if (positional.size() > open.size()) {
      throw misuse("has too many arguments (quote one that has blanks)");
    }
    for (int i = 0; i < positional.size(); i++) {
      values.put(open.get(i), positional.get(i).text());
      patterns.put(open.get(i), positional.get(i).pattern());
    }
  }

  String text(String name) {
    return optional(name).orElseThrow(() -> misuse("needs " + name));
  }

  /** An argument that may have wildcards, as a glob. */
  String pattern(String name) {
    return patterns.getOrDefault(name, text(name));
  }

  Optional<String> optional(String name) {
    return Optional.ofNullable(values.get(name));
  }

  boolean flag(String name) {
    String value = values.getOrDefault(name, "false").toLowerCase(Locale.ROOT);
    if (!value.equals("true") && !value.equals("false")) {
      throw misuse(
          "takes true or false for "
              + name
              + ", not "
              + values.get(name)
              + " (quote an argument that has blanks)");
    }
    return value.equals("true");
  }

  int number(String name, int otherwise) {
    try {
      return optional(name).map(Integer::parseInt).orElse(otherwise);
    } catch (NumberFormatException e) {
      throw misuse("takes a whole number for " + name + ", not " + values.get(name));
    }
  }

  private void shortOption(char letter) {
    // rm -rf and cp -f are habits, and ask for what those commands do anyway.
    if (letter != 'f' || !parameters.contains("recurse")) {
      name(SHORT_OPTIONS.getOrDefault(letter, "-" + letter), "true");
    }
  }

  private void name(String name, String value) {
    if (!parameters.contains(name)) {
      throw misuse("has no option " + name);
    }
    values.put(name, value);
  }

  private IllegalArgumentException misuse(String problem) {
    return new IllegalArgumentException(
        method
            + " "
            + problem
            + ". Its parameters are: "
            + (parameters.isEmpty() ? "none" : String.join(", ", parameters)));
  }
}
