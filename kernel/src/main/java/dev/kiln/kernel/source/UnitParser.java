package dev.kiln.kernel.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import com.sun.source.tree.BlockTree;
import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.SourcePositions;
import com.sun.source.util.Trees;
import dev.kiln.kernel.cell.Code;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;
import org.jspecify.annotations.Nullable;

/** Parses a cell's pieces with javac, each both as a class member and as a statement. */
public final class UnitParser {
  private static final String AS_MEMBER = "class C { ";
  private static final String AS_STATEMENT = "class C {{";
  private static final List<String> OPTIONS = List.of("-proc:none", "-Xmaxerrs", "10000000");

  private final JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
  private final StandardJavaFileManager files = compiler.getStandardFileManager(null, null, UTF_8);

  public List<Unit> parse(List<Code> pieces) throws IOException {
    if (pieces.isEmpty()) {
      return List.of();
    }
    List<JavaFileObject> sources = new ArrayList<>();
    for (Code piece : pieces) {
      sources.add(source(sources.size(), AS_MEMBER + piece.text() + "\n;}"));
      sources.add(source(sources.size(), AS_STATEMENT + piece.text() + "\n;}}"));
    }
    DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();
    JavacTask task = (JavacTask) compiler.getTask(null, files, diagnostics, OPTIONS, null, sources);
    Iterator<? extends CompilationUnitTree> parsed = task.parse().iterator();
    Set<URI> broken =
        diagnostics.getDiagnostics().stream()
            .filter(
                diagnostic ->
                    diagnostic.getKind() == Diagnostic.Kind.ERROR && diagnostic.getSource() != null)
            .map(diagnostic -> diagnostic.getSource().toUri())
            .collect(toSet());
    SourcePositions positions = Trees.instance(task).getSourcePositions();

    List<Unit> units = new ArrayList<>();
    for (Code piece : pieces) {
      CompilationUnitTree asMember = parsed.next();
      CompilationUnitTree asStatement = parsed.next();
      Tree member = firstMember(asMember, broken);
      boolean isMember = member != null && !(member instanceof BlockTree);
      CompilationUnitTree file = isMember ? asMember : asStatement;
      Tree tree = isMember ? member : firstStatement(asStatement, broken);
      units.add(
          new Unit(
              piece,
              kindOf(piece, tree),
              tree,
              node -> (int) positions.getStartPosition(file, node) - AS_MEMBER.length(),
              node -> (int) positions.getEndPosition(file, node) - AS_MEMBER.length()));
    }
    return units;
  }

  private static Unit.Kind kindOf(Code piece, @Nullable Tree tree) {
    if (tree == null) {
      return piece.text().matches("(?s)import\\s.*") ? Unit.Kind.IMPORT : Unit.Kind.OTHER;
    }
    if (tree instanceof ClassTree) {
      return Unit.Kind.TYPE;
    }
    if (tree instanceof MethodTree) {
      return Unit.Kind.METHOD;
    }
    return tree instanceof VariableTree ? Unit.Kind.VARIABLE : Unit.Kind.STATEMENT;
  }

  private static @Nullable Tree firstMember(CompilationUnitTree file, Set<URI> broken) {
    if (broken.contains(file.getSourceFile().toUri())) {
      return null;
    }
    List<? extends Tree> members = ((ClassTree) file.getTypeDecls().get(0)).getMembers();
    return members.isEmpty() ? null : members.get(0);
  }

  private static @Nullable Tree firstStatement(CompilationUnitTree file, Set<URI> broken) {
    return firstMember(file, broken) instanceof BlockTree block && !block.getStatements().isEmpty()
        ? block.getStatements().get(0)
        : null;
  }

  private static JavaFileObject source(int number, String text) {
    return new SimpleJavaFileObject(
        URI.create("cell:/" + number + "/C.java"), JavaFileObject.Kind.SOURCE) {
      @Override
      public CharSequence getCharContent(boolean ignoreEncodingErrors) {
        return text;
      }
    };
  }
}
