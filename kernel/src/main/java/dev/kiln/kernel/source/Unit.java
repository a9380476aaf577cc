package dev.kiln.kernel.source;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.IdentifierTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.TreeScanner;
import dev.kiln.kernel.cell.Code;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * A piece of a cell, parsed.
 *
 * @param tree its syntax, or null if it is an import, a bare expression or not Java at all
 * @param offsetOf where a node of the tree starts in the unit's text
 * @param endOf where a node ends
 */
public record Unit(
    Code code,
    Kind kind,
    @Nullable Tree tree,
    ToIntFunction<Tree> offsetOf,
    ToIntFunction<Tree> endOf) {
  public enum Kind {
    IMPORT,
    TYPE,
    METHOD,
    VARIABLE,
    STATEMENT,
    OTHER
  }

  public boolean isDefinition() {
    return kind == Kind.TYPE || kind == Kind.METHOD;
  }

  /** The name that it declares, or the empty string. */
  public String name() {
    if (tree instanceof ClassTree type) {
      return type.getSimpleName().toString();
    }
    if (tree instanceof MethodTree method) {
      return method.getName().toString();
    }
    return tree instanceof VariableTree variable ? variable.getName().toString() : "";
  }

  /** What a later definition must share with this one to replace it. */
  String signature() {
    return tree instanceof MethodTree method
        ? name() + method.getParameters().stream().map(VariableTree::getType).toList()
        : name();
  }

  /** The simple names that it uses and doesn't declare inside itself. */
  public Set<String> freeNames() {
    if (tree == null) {
      return Set.copyOf(
          Arrays.asList(JavaText.masked(code.text()).split("[^\\p{javaJavaIdentifierPart}]+")));
    }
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
        if (!variable.equals(tree)) {
          declared.add(variable.getName().toString());
        }
        return super.visitVariable(variable, null);
      }
    }.scan(tree, null);
    used.removeAll(declared);
    return used;
  }
}
