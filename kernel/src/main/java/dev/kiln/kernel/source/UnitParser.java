package dev.kiln.kernel.source;

import static java.util.Objects.requireNonNull;

import com.sun.source.tree.BlockTree;
import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.EmptyStatementTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.SourcePositions;
import com.sun.source.util.Trees;
import dev.kiln.kernel.cell.Code;
import dev.kiln.kernel.javac.internal.TaskPool;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;

/**
 * Parses a cell's pieces with javac, each as whatever it can be: a statement, a class member or an
 * expression.
 */
public final class UnitParser {
  private static final List<String> OPTIONS = List.of("-proc:none", "-Xmaxerrs", "10000000");
  private static final Pattern HEADER = Pattern.compile("(package|import)\\s");

  /** The text around a piece. Each supplies the semicolon that a cell's last piece may lack. */
  private enum Form {
    STATEMENT("class C {{", "\n;}}"),
    MEMBER("class C {", "\n;}"),
    EXPRESSION("class C { Object o = ", "\n;}");

    final String before;
    final String after;

    Form(String before, String after) {
      this.before = before;
      this.after = after;
    }
  }

  private record Parsed(Iterator<? extends CompilationUnitTree> files, SourcePositions positions) {}

  private final TaskPool pool = new TaskPool();
  private final JavaFileManager files = TaskPool.openJdkFiles();

  /** Fails at the first piece that is none of these. */
  public List<Unit> parse(Code cell) {
    List<Code> pieces = CellSplitter.split(cell);
    Map<Code, CompileError> errors = new HashMap<>();
    Map<Code, Unit> units = parse(pieces, errors);
    for (Code piece : pieces) {
      if (!units.containsKey(piece)) {
        throw new CompileFailure(List.of(requireNonNull(errors.get(piece))), piece.text());
      }
    }
    return pieces.stream().map(units::get).toList();
  }

  /** Passes over the pieces that can't be parsed. */
  public List<Unit> parseLeniently(Code cell) {
    List<Code> pieces = CellSplitter.split(cell);
    Map<Code, Unit> units = parse(pieces, new HashMap<>());
    return pieces.stream().filter(units::containsKey).map(units::get).toList();
  }

  private Map<Code, Unit> parse(List<Code> pieces, Map<Code, CompileError> errors) {
    Map<Code, Unit> units = new HashMap<>();
    for (Code piece : pieces) {
      Matcher header = HEADER.matcher(piece.text());
      if (header.lookingAt()) {
        units.put(
            piece,
            new Unit(
                piece,
                header.group(1).equals("import") ? Unit.Kind.IMPORT : Unit.Kind.PACKAGE,
                List.of(),
                node -> 0,
                node -> 0));
      }
    }
    for (Form form : Form.values()) {
      List<Code> left = pieces.stream().filter(piece -> !units.containsKey(piece)).toList();
      if (!left.isEmpty()) {
        parseAs(form, left, units, errors);
      }
    }
    return units;
  }

  private void parseAs(
      Form form, List<Code> pieces, Map<Code, Unit> units, Map<Code, CompileError> errors) {
    List<GeneratedSource> sources =
        pieces.stream()
            .map(
                piece ->
                    new GeneratedSource("C", piece).add(form.before).add(piece).add(form.after))
            .toList();
    DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();
    Parsed result =
        pool.run(
            files,
            diagnostics,
            OPTIONS,
            sources,
            task -> {
              try {
                return new Parsed(
                    task.parse().iterator(), Trees.instance(task).getSourcePositions());
              } catch (IOException e) {
                throw new UncheckedIOException(e);
              }
            });
    Map<Code, CompileError> failed = new HashMap<>();
    for (var diagnostic : diagnostics.getDiagnostics()) {
      if (diagnostic.getKind() == Diagnostic.Kind.ERROR
          && diagnostic.getSource() instanceof GeneratedSource source) {
        failed.putIfAbsent(source.subject(), source.errorOf(diagnostic));
      }
    }
    SourcePositions positions = result.positions();
    for (Code piece : pieces) {
      CompilationUnitTree file = result.files().next();
      CompileError error = failed.get(piece);
      if (error != null) {
        // The form in which the parser got furthest is the one that was meant.
        errors.merge(
            piece,
            error,
            (earlier, later) ->
                later.place().offset() > earlier.place().offset() ? later : earlier);
        continue;
      }
      List<Tree> trees = treesOf(form, file);
      units.put(
          piece,
          new Unit(
              piece,
              kindOf(form, trees.get(0)),
              trees,
              node -> (int) positions.getStartPosition(file, node) - form.before.length(),
              node -> (int) positions.getEndPosition(file, node) - form.before.length()));
    }
  }

  private static List<Tree> treesOf(Form form, CompilationUnitTree file) {
    List<? extends Tree> members = ((ClassTree) file.getTypeDecls().get(0)).getMembers();
    List<? extends Tree> trees =
        switch (form) {
          case STATEMENT -> ((BlockTree) members.get(0)).getStatements();
          case MEMBER -> members;
          case EXPRESSION -> List.of(((VariableTree) members.get(0)).getInitializer());
        };
    return trees.stream()
        .filter(tree -> !(tree instanceof EmptyStatementTree))
        .map(Tree.class::cast)
        .toList();
  }

  private static Unit.Kind kindOf(Form form, Tree tree) {
    if (tree instanceof ClassTree) {
      return Unit.Kind.TYPE;
    }
    if (tree instanceof MethodTree) {
      return Unit.Kind.METHOD;
    }
    if (tree instanceof VariableTree) {
      return Unit.Kind.VARIABLE;
    }
    return form == Form.EXPRESSION ? Unit.Kind.EXPRESSION : Unit.Kind.STATEMENT;
  }
}
