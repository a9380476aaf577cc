package dev.kiln.runner;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import dev.kiln.formats.Notebook;
import dev.kiln.formats.NotebookCell;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The {@code --param} values of one run. They travel as data, and never become source. */
public final class RunParameters {
  public static final String TAG = "parameters";

  private static final Pattern WIDGET =
      Pattern.compile(
          "(?i)widgets\\s*\\.\\s*\\w+\\s*\\(\\s*\"([^\"]+)\"|create\\s+widget\\s+\\w+\\s+(?:`([^`]+)`|(\\w+))");
  private static final Pattern VARIABLE = Pattern.compile("(\\w+)\\s*=(?!=)");

  private static final Pattern IN_SQL =
      Pattern.compile("(?<=[\\s(,=]):([A-Za-z_]\\w*+)|\\$\\{(\\w++)}");

  private final Map<String, String> given;
  private final Notebook notebook;
  private final Set<String> variables = new TreeSet<>();

  /** The parameters that the notebook's code surely has. */
  private final Set<String> named;

  /** Those of the given names that it may have. */
  private final Set<String> mentioned;

  /** Those that only other notebooks of the run surely have. */
  private final Set<String> forOthers = new HashSet<>();

  private RunParameters(Map<String, String> given, Notebook notebook) {
    this.given = given;
    this.notebook = notebook;
    String code = sourceOf(notebook, NotebookCell::isCode);
    String declarations = sourceOf(notebook, cell -> cell.hasTag(TAG));
    String sql = sourceOf(notebook, cell -> cell.sql().isPresent());
    named = namesIn(WIDGET.matcher(code), VARIABLE.matcher(declarations), IN_SQL.matcher(sql));
    mentioned =
        given.keySet().stream()
            .filter(
                name ->
                    Pattern.compile("[\":{$`]" + Pattern.quote(name) + "(?!\\w)")
                            .matcher(code)
                            .find()
                        || Pattern.compile("\\b" + Pattern.quote(name) + "\\b")
                            .matcher(declarations)
                            .find())
            .collect(toSet());
  }

  /** The names that a notebook's code shows to be parameters. */
  public static Set<String> namedIn(Notebook notebook) {
    return new RunParameters(Map.of(), notebook).named;
  }

  /** Those of them that stand only in SQL, where they may mean a Java variable. */
  public static Set<String> onlyInSqlOf(Notebook notebook) {
    Set<String> names = new TreeSet<>(namedIn(notebook));
    names.removeAll(
        namesIn(
            WIDGET.matcher(sourceOf(notebook, NotebookCell::isCode)),
            VARIABLE.matcher(sourceOf(notebook, cell -> cell.hasTag(TAG)))));
    return names;
  }

  private static Set<String> namesIn(Matcher... matchers) {
    return Stream.of(matchers)
        .flatMap(Matcher::results)
        .flatMap(match -> IntStream.rangeClosed(1, match.groupCount()).mapToObj(match::group))
        .filter(Objects::nonNull)
        .collect(toCollection(TreeSet::new));
  }

  /** The parameters of each notebook of a run. A name is known if one of them has it. */
  static List<RunParameters> of(Map<String, String> given, List<Notebook> notebooks) {
    List<RunParameters> all =
        notebooks.stream().map(each -> new RunParameters(given, each)).toList();
    Set<String> named = all.stream().flatMap(each -> each.named.stream()).collect(toSet());
    all.forEach(
        each ->
            named.stream().filter(name -> !each.named.contains(name)).forEach(each.forOthers::add));
    return all;
  }

  /** Catches a mistyped name before anything has run with a default in its place. */
  Optional<String> problemBeforeRun() {
    return runsOthers() ? Optional.empty() : unknown(named, mentioned::contains);
  }

  private boolean runsOthers() {
    return sourceOf(notebook, NotebookCell::isCode).contains("%run");
  }

  private static String sourceOf(Notebook notebook, Predicate<NotebookCell> wanted) {
    return notebook.cells().stream()
        .filter(wanted)
        .map(NotebookCell::source)
        .collect(joining("\n"));
  }

  void setWidgets(KernelProcess kernel) throws IOException {
    for (Map.Entry<String, JsonNode> saved : notebook.importedWidgets().properties()) {
      kernel.ask(
          Map.of(
              "action",
              "set-widget",
              "name",
              saved.getKey(),
              "selected",
              List.of(saved.getValue().asText())));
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

  /** After an early exit, a name may belong to a cell that was never reached. */
  Optional<String> problemAfterRun(KernelProcess kernel, boolean exited) throws IOException {
    if (given.isEmpty()) {
      return Optional.empty();
    }
    Set<String> known = new TreeSet<>(variables);
    kernel
        .ask(Map.of("action", "widget-names"))
        .path("answer")
        .forEach(name -> known.add(name.asText()));
    return unknown(known, name -> exited && (named.contains(name) || runsOthers()));
  }

  private Optional<String> unknown(Set<String> known, Predicate<String> mayTurnUp) {
    return given.keySet().stream()
        .filter(name -> !known.contains(name) && !forOthers.contains(name) && !mayTurnUp.test(name))
        .findFirst()
        .map(
            name ->
                "There is no parameter "
                    + name
                    + ". The notebook has: "
                    + (known.isEmpty() ? "none" : String.join(", ", known)));
  }
}
