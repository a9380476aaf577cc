package dev.kiln.kernel.definitions;

import static java.util.stream.Collectors.joining;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.LambdaExpressionTree;
import com.sun.source.tree.NewClassTree;
import com.sun.source.tree.PrimitiveTypeTree;
import com.sun.source.tree.ReturnTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.TreeScanner;
import dev.kiln.kernel.cell.Code;
import dev.kiln.kernel.naming.CellNames;
import dev.kiln.kernel.source.CompileError;
import dev.kiln.kernel.source.CompileFailure;
import dev.kiln.kernel.source.GeneratedSource;
import dev.kiln.kernel.source.JavaText;
import dev.kiln.kernel.source.SourceEdits;
import dev.kiln.kernel.source.Unit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.lang.model.element.Modifier;
import org.jspecify.annotations.Nullable;

/**
 * Writes the class that holds a cell's variables, as static fields, and its statements, as a method
 * each.
 */
final class CellClassSource {
  static final String ANONYMOUS = "$Anonymous";

  private final String name;
  private final List<Unit> units;
  private final Code subject;
  private final List<CellStep> steps = new ArrayList<>();

  /** {@code units} are the cell's variables, statements and expressions. */
  CellClassSource(String name, List<Unit> units, Code subject) {
    this.name = name;
    this.units = units;
    this.subject = subject;
    units.forEach(CellClassSource::refuseReturn);
  }

  List<CellStep> steps() {
    return List.copyOf(steps);
  }

  Stream<VariableTree> variables() {
    return units.stream().flatMap(unit -> unit.variables().stream());
  }

  static boolean isInferred(VariableTree variable) {
    // Lombok infers a val only for a local variable.
    return variable.getType() == null
        || variable.getType().toString().matches("var|(lombok\\.)?val");
  }

  /**
   * The class to compile.
   *
   * @param valued the unit whose value is the cell's, if any
   */
  GeneratedSource forRunning(
      String imports,
      Function<Unit, SourceEdits> edits,
      Map<String, InferredTypes.Inferred> inferred,
      @Nullable Unit valued) {
    steps.clear();
    GeneratedSource source = begin(imports);
    for (Unit unit : units) {
      if (unit.kind() == Unit.Kind.VARIABLE) {
        unit.variables()
            .forEach(
                variable ->
                    addVariable(
                        source,
                        unit,
                        variable,
                        edits.apply(unit),
                        inferred.get(variable.getName().toString())));
      } else {
        boolean hasValue = unit.equals(valued);
        beginStep(source, unit.code(), null, hasValue);
        addStatement(source, unit, edits.apply(unit), hasValue ? "return " : "");
        source.add("}\n");
      }
    }
    return source.add("}");
  }

  /**
   * A class that is only analyzed. Its {@code var} declarations are the local variables of one
   * method, and so are its statements if asked for.
   */
  GeneratedSource forAnalysis(
      String imports, Function<Unit, SourceEdits> edits, boolean withStatements) {
    GeneratedSource source = begin(imports);
    for (Unit unit : units) {
      unit.variables().stream()
          .filter(variable -> !isInferred(variable))
          .forEach(
              variable ->
                  source.addFor(
                      unit.code(),
                      "public static " + variable.getType() + " " + variable.getName() + ";\n"));
    }
    source.add("static void analyzed() throws java.lang.Throwable {\n");
    for (Unit unit : units) {
      for (VariableTree variable : unit.variables()) {
        if (isInferred(variable) || (withStatements && variable.getInitializer() != null)) {
          source.addFor(
              unit.code(),
              isInferred(variable)
                  ? "var " + variable.getName()
                  : "{ " + variable.getType() + " $value");
          Optional.ofNullable(variable.getInitializer())
              .ifPresent(value -> source.add(" = ").add(unit.codeOf(value), edits.apply(unit)));
          source.add(isInferred(variable) ? ";\n" : "; }\n");
        }
      }
      if (withStatements && unit.kind() != Unit.Kind.VARIABLE) {
        addStatement(source.add("{ "), unit, edits.apply(unit), "");
        source.add("}\n");
      }
    }
    return source.add("}}");
  }

  private GeneratedSource begin(String imports) {
    return new GeneratedSource(name, subject)
        .add(
            "package "
                + CellNames.PACKAGE
                + "; "
                + imports
                + " public final class "
                + name
                + " {\n");
  }

  private void beginStep(
      GeneratedSource source, Code code, @Nullable String variable, boolean hasValue) {
    CellStep step = new CellStep(code, CellNames.STEP + steps.size(), variable, hasValue);
    steps.add(step);
    source.addFor(
        code,
        "public static "
            + (hasValue ? "java.lang.Object " : "void ")
            + step.method()
            + "() throws java.lang.Throwable { ");
  }

  /** A cell, unlike a method, may have any expression for a statement. */
  private static void addStatement(
      GeneratedSource source, Unit unit, SourceEdits edits, String before) {
    source
        .addFor(
            unit.code(),
            before.isEmpty() && unit.kind() == Unit.Kind.EXPRESSION
                ? "java.lang.Object $value = "
                : before)
        .add(unit.code(), edits);
    boolean isWhole =
        unit.endsInSemicolon()
            || (before.isEmpty()
                && unit.kind() == Unit.Kind.STATEMENT
                && unit.endOf().applyAsInt(unit.tree()) <= unit.code().text().length());
    source.add(isWhole ? "" : ";");
  }

  private void addVariable(
      GeneratedSource source,
      Unit unit,
      VariableTree variable,
      SourceEdits edits,
      InferredTypes.@Nullable Inferred inferred) {
    String field = variable.getName().toString();
    ExpressionTree value = variable.getInitializer();
    String type =
        inferred == null
            ? variable.getType().toString()
            : inferred.anonymous() == null ? inferred.type() : ANONYMOUS + steps.size();
    Code declaration = inferred == null ? unit.codeOf(variable.getType()) : unit.code();
    source.addFor(
        declaration,
        "public static "
            + (variable.getModifiers().getFlags().contains(Modifier.VOLATILE) ? "volatile " : "")
            + type
            + " "
            + field
            + ";\n");
    if (inferred != null
        && inferred.anonymous() != null
        && value instanceof NewClassTree creation) {
      addNamedClass(
          source,
          type,
          inferred.type(),
          inferred.anonymous(),
          unit.codeOf(creation.getClassBody()),
          edits);
      beginStep(source, unit.code(), field, false);
      source.add(field + " = new " + type + "(");
      for (ExpressionTree argument : creation.getArguments()) {
        source
            .add(argument.equals(creation.getArguments().get(0)) ? "" : ", ")
            .add(unit.codeOf(argument), edits);
      }
      source.add("); }\n");
      return;
    }
    beginStep(source, unit.code(), field, false);
    if (value == null) {
      source.add(
          field
              + " = "
              + (type.equals("boolean")
                  ? "false"
                  : variable.getType() instanceof PrimitiveTypeTree ? "0" : "null")
              + "; }\n");
    } else if (inferred != null) {
      // Through Object, so that the expression has no target type, as with var.
      source
          .add(field + " = (" + type + ") (java.lang.Object) (")
          .add(unit.codeOf(value), edits)
          .add("); }\n");
    } else {
      source
          .addFor(declaration, type + " $value = ")
          .add(unit.codeOf(value), edits)
          .add("; " + field + " = $value; }\n");
    }
  }

  /**
   * A field can't have an anonymous class's type, and the variable would lose that class's members.
   */
  private static void addNamedClass(
      GeneratedSource source,
      String name,
      String supertype,
      InferredTypes.Anonymous anonymous,
      Code body,
      SourceEdits edits) {
    List<String> parameters = anonymous.parameters();
    source
        .add(
            "public static class "
                + name
                + (anonymous.ofInterface() ? " implements " : " extends ")
                + supertype
                + " { "
                + name
                + IntStream.range(0, parameters.size())
                    .mapToObj(i -> parameters.get(i) + " $" + i)
                    .collect(joining(", ", "(", ") throws java.lang.Throwable { super"))
                + IntStream.range(0, parameters.size())
                    .mapToObj(i -> "$" + i)
                    .collect(joining(", ", "(", "); }")))
        .add(body.from(JavaText.masked(body.text()).indexOf('{') + 1), edits)
        .add("\n");
  }

  /** It would end only its own statement. */
  private static void refuseReturn(Unit unit) {
    new TreeScanner<@Nullable Void, @Nullable Void>() {
      @Override
      public @Nullable Void scan(@Nullable Tree tree, @Nullable Void unused) {
        if (tree instanceof ReturnTree) {
          throw new CompileFailure(
              List.of(
                  new CompileError(
                      unit.codeOf(tree).at(0),
                      "",
                      "return can't stand outside a method. To end the notebook, call dbutils.notebook.exit.")),
              unit.code().text());
        }
        return tree instanceof LambdaExpressionTree || tree instanceof ClassTree
            ? null
            : super.scan(tree, null);
      }
    }.scan(unit.trees(), null);
  }
}
