package dev.kiln.packaging;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.VariableTree;
import dev.kiln.job.SparkJob;
import dev.kiln.kernel.cell.Cell;
import dev.kiln.kernel.cell.Code;
import dev.kiln.kernel.definitions.Definition;
import dev.kiln.kernel.definitions.TypeNames;
import dev.kiln.kernel.definitions.Variable;
import dev.kiln.kernel.eval.CheckedCode;
import dev.kiln.kernel.naming.CellNames;
import dev.kiln.kernel.source.CellSplitter;
import dev.kiln.kernel.source.GeneratedSource;
import dev.kiln.kernel.source.JavaText;
import dev.kiln.kernel.source.SourceEdits;
import dev.kiln.kernel.source.Unit;
import dev.kiln.magics.fs.GivenVariables;
import dev.kiln.magics.sql.SqlParameters;
import dev.kiln.workspace.Prelude;
import dev.kiln.workspace.TypedUdfs;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.text.CaseUtils;
import org.apache.commons.text.StringEscapeUtils;

/**
 * Writes a notebook as a program: its variables as static fields, each cell as a method, and each
 * type in a file of its own.
 */
final class JobSource {
  private static final String INDENT = "    ";
  private static final Map<String, String> LEFT_BEHIND =
      Map.of(
          DryRun.MUST_FAIL,
          "A job would end at a cell that must fail. Remove it.",
          "sh",
          "%sh can't go into a job, which has no /dbfs for a shell. Use %fs, dbutils.fs or Java's ProcessBuilder.",
          "python",
          "%python can't go into a jar. Write this cell in Java or %sql.",
          "pip",
          "%pip can't go into a jar. Add Java libraries with %maven.",
          "scala",
          "%scala can't go into a job. Write this cell in Java or %sql.");

  private static final Map<String, String> READY_TYPES =
      Map.of("spark", "SparkSession", "sc", "JavaSparkContext");
  private static final Pattern CALL = Pattern.compile("(?<![\\w$.])([\\w$]++)\\s*+\\(");

  final JobFile main;

  /** The names of the methods that were cells. */
  final Set<String> cellMethods = new HashSet<>();

  private final Set<String> calledByEarlierCells = new HashSet<>();

  final List<JobFile> files = new ArrayList<>();

  /** Where the job's own settings go, once the whole program is known. */
  static final String SETTINGS = "/*settings*/";

  private final Refusals refusals;
  private final Set<String> words = new HashSet<>();
  private final Map<String, String> definitionTexts = new HashMap<>();
  private final Map<String, GeneratedSource> sourcesOfTypes = new HashMap<>();

  /**
   * Each variable's field, and the one that each name means by now. A name that changes its type
   * gets a new one.
   */
  private final Map<Variable, String> fields = new LinkedHashMap<>();

  private final Map<String, String> fieldsByName = new HashMap<>();
  private final Map<Cell, List<String>> declaredByCell = new HashMap<>();
  private final List<Runnable> methods = new ArrayList<>();
  private final StringBuilder heading = new StringBuilder();
  private final String job;

  JobSource(DryRun notebook, String name, Refusals refusals) {

    this.refusals = refusals;
    flat(notebook.pieces)
        .filter(Piece.Java.class::isInstance)
        .forEach(piece -> words.addAll(JavaText.words(piece.code().text())));
    job = unused("JOB");
    String simple =
        CaseUtils.toCamelCase(
            StringUtils.stripAccents(name)
                .replaceAll("[^A-Za-z0-9]+", " ")
                .replaceFirst("^[\\d ]+", ""),
            true);
    main =
        new JobFile(
            "job",
            unused(simple.replaceFirst("Job$", "") + "Job"),
            notebook.pieces.get(0).code(),
            words);
    files.add(main);
    List<String> steps = stepsOf(notebook.pieces);
    if (steps.isEmpty()) {
      refusals.add(
          notebook.pieces.get(0).code().at(0),
          "No cell runs anything, so the job would do nothing. Call your program in a cell, as in App.main(new String[0]).");
    }
    // Until the notebook declares its own, the name means the ready one.
    fields.keySet().stream()
        .filter(
            variable ->
                READY_TYPES.containsKey(variable.name())
                    && variable
                        .field()
                        .getType()
                        .getSimpleName()
                        .equals(READY_TYPES.get(variable.name())))
        .forEach(
            variable ->
                steps.add(
                    0,
                    "() -> %s = %s.%s"
                        .formatted(
                            fields.get(variable),
                            main.shortened(Prelude.class.getName()),
                            variable.name())));
    List<Definition> definitions = notebook.kernel.java().declarations().usable().toList();
    String access =
        definitions.stream().allMatch(each -> each.packageName().equals(CellNames.PACKAGE))
            ? ""
            : "public ";
    definitions.stream().filter(Definition::isType).forEach(this::addType);
    String runner = main.shortened(SparkJob.class.getName());
    main.add(
        "public final class %s {\n  private static final %s %s = new %s(%1$s.class)%s;\n\n"
            .formatted(main.name, runner, job, runner, SETTINGS));
    fields.forEach(
        (variable, field) ->
            main.add(
                "  "
                    + access
                    + "static "
                    + (Modifier.isVolatile(variable.field().getModifiers()) ? "volatile " : "")
                    + main.shortened(TypeNames.qualified(variable.field().getGenericType()))
                    + " "
                    + field
                    + ";\n"));
    main.add(
        (fields.isEmpty() ? "" : "\n")
            + "  public static void main(String[] args) throws Exception {\n    %s.run(\n        args%s);\n  }\n"
                .formatted(
                    job, steps.stream().map(step -> ",\n        " + step).collect(joining())));
    methods.forEach(Runnable::run);
    definitions.stream()
        .filter(each -> !each.isType())
        .forEach(
            method -> {
              main.add("\n");
              addDefinition(main, method, "  ");
            });
    main.add("}\n");
  }

  static Stream<Piece> flat(List<Piece> pieces) {
    return pieces.stream()
        .flatMap(
            piece ->
                piece instanceof Piece.Included included
                    ? flat(included.pieces())
                    : Stream.of(piece));
  }

  /** A name that the notebook's code doesn't have, and that no one else will get. */
  String unused(String wanted) {
    String name = wanted;
    for (int number = 2; !words.add(name); number++) {
      name = wanted + number;
    }
    return name;
  }

  /** References to the methods that do what the pieces do. */
  private List<String> stepsOf(List<Piece> pieces) {
    List<String> steps = new ArrayList<>();
    for (Piece piece : pieces) {
      List<Runnable> body = new ArrayList<>();
      if (piece instanceof Piece.Java java) {
        translate(java.checked(), body);
        java.checked().units().stream()
            .filter(unit -> !unit.isDefinition())
            .flatMap(unit -> CALL.matcher(JavaText.masked(unit.code().text())).results())
            .forEach(call -> calledByEarlierCells.add(call.group(1)));
      } else if (piece instanceof Piece.OfMagic magic) {
        translate(magic, body);
      } else if (piece instanceof Piece.Included included && included.widgets().isEmpty()) {
        steps.addAll(stepsOf(included.pieces()));
      } else if (piece instanceof Piece.Included included) {
        String widgets =
            included.widgets().entrySet().stream()
                .map(
                    each ->
                        main.shortened("java.util.Map")
                            + ".entry("
                            + quoted(each.getKey())
                            + ", "
                            + quoted(each.getValue())
                            + ")")
                .collect(joining(", "));
        String inner =
            stepsOf(included.pieces()).stream().map(step -> ", " + step).collect(joining());
        addLine(
            body,
            piece,
            "%s.with(%s.ofEntries(%s)%s);"
                .formatted(job, main.shortened("java.util.Map"), widgets, inner));
      } else {
        addLine(
            body,
            piece,
            job
                + ".takeParameters("
                + declaredByCell.getOrDefault(piece.code().cell(), List.of()).stream()
                    .map(JobSource::quoted)
                    .collect(joining(", "))
                + ");");
      }
      if (!body.isEmpty()) {
        String method =
            unused(
                piece instanceof Piece.ParametersEnd
                    ? "takeParameters"
                    : CaseUtils.toCamelCase(
                        StringUtils.stripAccents(piece.code().cell().label())
                            .replaceAll("[^A-Za-z0-9]+", " ")
                            .replaceFirst("^[\\d ]+", ""),
                        false));
        String comment = heading.toString();
        heading.setLength(0);
        cellMethods.add(method);
        steps.add(main.name + "::" + method);
        methods.add(
            () -> {
              main.add("\n" + comment + "  static void " + method + "() throws Throwable {\n");
              body.forEach(Runnable::run);
              main.add("  }\n");
            });
      }
    }
    return steps;
  }

  private void translate(Piece.OfMagic magic, List<Runnable> body) {
    String text = magic.code().text().strip();
    Function<Collection<String>, String> variables =
        names ->
            names.stream()
                .filter(fieldsByName::containsKey)
                .map(name -> ", " + quoted(name) + ", " + fieldsByName.get(name))
                .collect(joining());
    switch (magic.name()) {
      case "sql" ->
          addLine(
              body,
              magic,
              job
                  + ".sql(\n"
                  + textBlock(text)
                  + variables.apply(SqlParameters.namesIn(text))
                  + ");");
      case "fs" ->
          addLine(
              body,
              magic,
              job
                  + ".fs("
                  + quoted(text)
                  + variables.apply(GivenVariables.in(magic.code()).names())
                  + ");");
      // Java would read a backslash before a u even in a comment.
      case "md" ->
          text.lines()
              .forEach(
                  line ->
                      heading
                          .append(("  // " + line.replace("\\u", "\\ u")).stripTrailing())
                          .append('\n'));
      default ->
          Optional.ofNullable(LEFT_BEHIND.get(magic.name()))
              .ifPresent(
                  reason ->
                      refusals.add(magic.code().at(0), reason + " Or tag it skip-execution."));
    }
  }

  private void translate(CheckedCode cell, List<Runnable> body) {
    for (GeneratedSource source : cell.sources()) {
      Optional<Unit> type =
          cell.units().stream()
              .filter(unit -> unit.kind() == Unit.Kind.TYPE && unit.code().equals(source.subject()))
              .findFirst();
      if (source.getName().matches("/\\$(Cell|Method).*")) {
        main.importAsIn(
            source,
            main,
            name ->
                refusals.add(
                    cell.code().at(0),
                    "An earlier cell means another class by "
                        + name
                        + ". Write one of them with its package."));
      } else if (type.isPresent() || !source.getName().startsWith("/$")) {
        sourcesOfTypes.put(source.subject().text(), source);
      }
    }
    Iterator<Variable> declared = cell.variables().iterator();
    int done = cell.code().start();
    for (Unit unit : cell.units()) {
      String comments = commentsIn(new Code(cell.code().cell(), done, unit.code().start()), INDENT);
      done = unit.code().end();
      if (unit.isDefinition()) {
        String text = JavaText.compact(unit.code().text());
        if (unit.kind() != Unit.Kind.TYPE
            && calledByEarlierCells.contains(unit.name())
            && !definitionTexts.containsKey(unit.signature())) {
          refusals.add(
              unit.code().at(0),
              "An earlier cell calls another "
                  + unit.name()
                  + ", and in one program could get this one. Give it another name, or define it before that cell.");
        }
        if (!definitionTexts.computeIfAbsent(unit.signature(), unused -> text).equals(text)) {
          refusals.add(
              unit.code().at(0),
              unit.name()
                  + " is defined again, and a program can have only one. Give this one another name, or remove the first.");
        }
      } else if (!unit.trees().isEmpty()) {
        body.add(() -> main.add(comments));
        translate(
            unit,
            declared,
            cell.hasValue() && unit.equals(cell.units().get(cell.units().size() - 1)),
            body);
      }
    }
  }

  private void translate(
      Unit unit, Iterator<Variable> declared, boolean isShown, List<Runnable> body) {
    SourceEdits edits = new SourceEdits();
    TypedUdfs.edit(unit, edits);
    for (VariableTree variable : unit.variables()) {
      ExpressionTree value = variable.getInitializer();
      Code initializer = value == null ? null : unit.codeOf(value);
      if (initializer != null) {
        rename(initializer, edits);
      }
      Variable slot = declared.next();
      String field =
          fields.computeIfAbsent(
              slot,
              unused -> fieldsByName.containsKey(slot.name()) ? unused(slot.name()) : slot.name());
      fieldsByName.put(slot.name(), field);
      declaredByCell.computeIfAbsent(unit.code().cell(), unused -> new ArrayList<>()).add(field);
      Class<?> type = slot.field().getType();
      String start =
          initializer == null
              ? (type.equals(boolean.class) ? "false" : type.isPrimitive() ? "0" : "null")
              : initializer.text().startsWith("{")
                  ? "new " + main.shortened(TypeNames.qualified(type)) + " "
                  : "";
      addStatement(
          body,
          requireNonNullElse(initializer, unit.code().slice(0, 0)),
          edits,
          field + " = " + start,
          ";");
    }
    if (unit.kind() != Unit.Kind.VARIABLE) {
      rename(unit.code(), edits);
      boolean isValue = isShown || unit.kind() == Unit.Kind.EXPRESSION;
      Code code =
          isValue && unit.endsInSemicolon()
              ? unit.code().slice(0, unit.code().text().length() - 1)
              : unit.code();
      boolean isWhole =
          unit.endsInSemicolon()
              || unit.endOf().applyAsInt(unit.tree()) <= unit.code().text().length();
      addStatement(
          body,
          code,
          edits,
          isShown ? job + ".show(" : isValue ? "Object " + unused("unused") + " = " : "",
          isShown ? ");" : isValue || !isWhole ? ";" : "");
    }
  }

  /**
   * Every use of a name changes, its local declarations too, so that each still means what it did.
   */
  private void rename(Code code, SourceEdits edits) {
    String masked = JavaText.masked(code.text());
    fieldsByName.forEach(
        (name, field) -> {
          if (!name.equals(field)
              && masked.matches("(?s).*\\b(record|class|enum)\\s+\\w.*")
              && JavaText.words(masked).contains(name)) {
            refusals.add(
                code.at(0),
                name + " changes its type in the notebook. Give the later variable another name.");
          } else if (!name.equals(field)) {
            Pattern.compile("(?<![\\w$.]|::|\\.\\s)" + Pattern.quote(name) + "(?![\\w$]|\\s*\\()")
                .matcher(masked)
                .results()
                .forEach(use -> edits.replace(code.slice(use.start(), use.end()), field));
          }
        });
  }

  private void addStatement(
      List<Runnable> body, Code code, SourceEdits edits, String before, String after) {
    body.add(
        () -> {
          main.addFor(code, INDENT + before);
          main.add(code, edits, INDENT);
          main.add(after + "\n");
        });
  }

  private void addLine(List<Runnable> body, Piece piece, String line) {
    body.add(() -> main.addFor(piece.code(), INDENT + line + "\n"));
  }

  private void addType(Definition type) {
    JobFile file =
        new JobFile(
            type.packageName().equals(CellNames.PACKAGE) ? main.packageName : type.packageName(),
            type.name(),
            type.written().code(),
            words);
    file.importAsIn(
        requireNonNull(sourcesOfTypes.get(type.written().code().text())), main, name -> {});
    addDefinition(file, type, "");
    files.add(file);
  }

  private void addDefinition(JobFile file, Definition definition, String indent) {
    Code code = definition.written().code();
    fields.forEach(
        (variable, field) -> {
          if (!field.equals(variable.name()) && definition.freeNames().contains(variable.name())) {
            refusals.add(
                code.at(0),
                definition.name()
                    + " uses "
                    + variable.name()
                    + ", which changes its type in the notebook. Give the later variable another name.");
          }
        });
    int before =
        CellSplitter.split(new Code(code.cell(), 0, code.start())).stream()
            .mapToInt(Code::end)
            .max()
            .orElse(0);
    file.addFor(code, commentsIn(new Code(code.cell(), before, code.start()), indent) + indent);
    file.add(code, definition.written().withPlugins(), indent);
    file.add("\n");
  }

  private static String commentsIn(Code between, String indent) {
    return between
        .text()
        .replaceAll("^[\\s;]+|[\\s;]+$", "")
        .lines()
        .map(line -> indent + line.strip().replaceFirst("^\\*", " *") + "\n")
        .collect(joining());
  }

  static String quoted(String text) {
    return '"' + StringEscapeUtils.escapeJava(text) + '"';
  }

  private static String textBlock(String text) {
    String escaped =
        text.replace("\\", "\\\\")
            .replace("\"\"\"", "\\\"\\\"\\\"")
            .replace("\r", "\\r")
            .replaceAll("(?m) $", "\\\\s")
            .replaceAll("(?m)\t$", "\\\\t");
    return ("\"\"\"\n" + escaped + "\n\"\"\"").replaceAll("(?m)^", INDENT + INDENT);
  }
}
