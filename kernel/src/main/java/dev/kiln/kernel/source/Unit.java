package dev.kiln.kernel.source;

import static java.util.stream.Collectors.joining;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.IdentifierTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.TreeScanner;
import dev.kiln.kernel.cell.Code;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * One declaration, statement or expression of a cell, parsed.
 *
 * @param trees its syntax: one tree, or one for each variable that it declares, or none for an
 *     import or a package
 * @param startOf where a node starts in the unit's text
 * @param endOf where a node ends
 */
public record Unit(
    Code code,
    Kind kind,
    List<Tree> trees,
    ToIntFunction<Tree> startOf,
    ToIntFunction<Tree> endOf) {
  public enum Kind {
    PACKAGE,
    IMPORT,
    TYPE,
    METHOD,
    VARIABLE,
    STATEMENT,
    EXPRESSION
  }

  public boolean isDefinition() {
    return kind == Kind.TYPE || kind == Kind.METHOD;
  }

  public Tree tree() {
    return trees.get(0);
  }

  public Code codeOf(Tree node) {
    return code.slice(
        startOf.applyAsInt(node), Math.min(endOf.applyAsInt(node), code.end() - code.start()));
  }

  public boolean endsInSemicolon() {
    return code.text().endsWith(";");
  }

  /** The name of the type or method that it declares. */
  public String name() {
    return (tree() instanceof MethodTree method
            ? method.getName()
            : ((ClassTree) tree()).getSimpleName())
        .toString();
  }

  public List<VariableTree> variables() {
    return kind == Kind.VARIABLE
        ? trees.stream().map(VariableTree.class::cast).toList()
        : List.of();
  }

  /**
   * What a later definition must share with this one to replace it. As for the JVM, type arguments
   * don't count.
   */
  public String signature() {
    return tree() instanceof MethodTree method
        ? method.getParameters().stream()
            .map(
                parameter ->
                    parameter
                        .getType()
                        .toString()
                        .replaceAll("<.*>", "")
                        .replaceAll("[\\w$]+\\.(?!\\.)", "")
                        .replace("...", "[]"))
            .collect(joining(",", name() + "(", ")"))
        : name();
  }

  /** The simple names that it uses and doesn't declare inside itself. */
  public Set<String> freeNames() {
    Set<String> used = new HashSet<>();
    Set<String> declared = new HashSet<>();
    new TreeScanner<@Nullable Void, @Nullable Void>() {
      @Override
      public @Nullable Void visitIdentifier(IdentifierTree identifier, @Nullable Void unused) {
        used.add(identifier.getName().toString());
        return null;
      }

      @Override
      public @Nullable Void visitVariable(VariableTree variable, @Nullable Void unused) {
        if (!trees.contains(variable)) {
          declared.add(variable.getName().toString());
        }
        return super.visitVariable(variable, null);
      }
    }.scan(trees, null);
    used.removeAll(declared);
    return used;
  }
}
