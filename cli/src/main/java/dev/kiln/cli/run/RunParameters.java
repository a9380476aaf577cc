package dev.kiln.cli.run;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.kiln.formats.Notebook;
import dev.kiln.formats.NotebookCell;
import java.io.IOException;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The {@code --param} values of one run. They travel as data, and never become source. */
final class RunParameters {
  static final String TAG = "parameters";

  private static final Pattern WIDGET =
      Pattern.compile(
          "(?i)widgets\\s*\\.\\s*\\w+\\s*\\(\\s*\"([^\"]+)\"|create\\s+widget\\s+\\w+\\s+(?:`([^`]+)`|(\\w+))");
  private static final Pattern VARIABLE = Pattern.compile("(\\w+)\\s*=(?!=)");

  private final Map<String, String> given;
  private final Notebook notebook;
  private final Set<String> variables = new TreeSet<>();

  RunParameters(Map<String, String> given, Notebook notebook) {
    this.given = given;
    this.notebook = notebook;
  }

  /** Catches a mistyped name before anything has run with a default in its place. */
  Optional<String> problemBeforeRun() {
    String code =
        notebook.cells().stream()
            .filter(NotebookCell::isCode)
            .map(NotebookCell::source)
            .collect(joining("\n"));
    if (code.contains("%run")) {
      return Optional.empty();
    }
    String declarations =
        notebook.cells().stream()
            .filter(cell -> cell.hasTag(TAG))
            .map(NotebookCell::source)
            .collect(joining("\n"));
    Set<String> named = new TreeSet<>();
    Stream.concat(WIDGET.matcher(code).results(), VARIABLE.matcher(declarations).results())
        .forEach(
            match ->
                IntStream.rangeClosed(1, match.groupCount())
                    .mapToObj(match::group)
                    .filter(Objects::nonNull)
                    .forEach(named::add));
    Predicate<String> mentioned =
        name ->
            Pattern.compile("[\":{$`]" + Pattern.quote(name) + "(?!\\w)").matcher(code).find()
                || Pattern.compile("\\b" + Pattern.quote(name) + "\\b")
                    .matcher(declarations)
                    .find();
    return unknown(named, mentioned);
  }

  void setWidgets(KernelProcess kernel) throws IOException {
    for (Map.Entry<String, JsonNode> saved : notebook.importedWidgets().properties()) {
      kernel.ask(
          Map.of(
              "action", "set-widget", "name", saved.getKey(), "value", saved.getValue().asText()));
    }
    if (!given.isEmpty()) {
      kernel.ask(Map.of("action", "pass-parameters", "values", given));
    }
  }

  /** Sets the variables that the cell which has just run declared. */
  Optional<String> setVariables(KernelProcess kernel) throws IOException {
    JsonNode reply = kernel.ask(Map.of("action", "set-variables", "values", given));
    reply.path("answer").forEach(name -> variables.add(name.asText()));
    return Optional.ofNullable(reply.path("error").textValue());
  }

  Optional<String> problemAfterRun(KernelProcess kernel) throws IOException {
    if (given.isEmpty()) {
      return Optional.empty();
    }
    Set<String> known = new TreeSet<>(variables);
    kernel
        .ask(Map.of("action", "widget-names"))
        .path("answer")
        .forEach(name -> known.add(name.asText()));
    return unknown(known, name -> false);
  }

  private Optional<String> unknown(Set<String> known, Predicate<String> mayTurnUp) {
    return given.keySet().stream()
        .filter(name -> !known.contains(name) && !mayTurnUp.test(name))
        .findFirst()
        .map(
            name ->
                "There is no parameter "
                    + name
                    + ". The notebook has: "
                    + (known.isEmpty() ? "none" : String.join(", ", known)));
  }
}
