package dev.kiln.kernel.definitions;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.NewClassTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePath;
import com.sun.source.util.Trees;
import dev.kiln.kernel.naming.CellNames;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.NestingKind;
import javax.lang.model.element.TypeElement;
import javax.lang.model.type.ArrayType;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.IntersectionType;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.type.TypeVariable;
import javax.lang.model.type.WildcardType;
import javax.lang.model.util.Types;
import org.jspecify.annotations.Nullable;

/**
 * Finds the types of a cell's {@code var} declarations, which become fields and so must be written
 * out.
 */
final class InferredTypes {
  private static final int MAX_DEPTH = 8;
  private static final Set<String> SAY_LITTLE =
      Set.of(
          "java.lang.Object",
          "java.io.Serializable",
          "java.lang.constant.Constable",
          "java.lang.constant.ConstantDesc");

  /**
   * A variable's type, as source.
   *
   * @param anonymous for an anonymous class with members of its own, what it takes to give that
   *     class a name
   */
  record Inferred(String type, @Nullable Anonymous anonymous) {}

  record Anonymous(boolean ofInterface, List<String> parameters) {}

  private final Trees trees;
  private final Types types;
  private final JavacTask task;

  private InferredTypes(JavacTask task) {
    this.task = task;
    this.trees = Trees.instance(task);
    this.types = task.getTypes();
  }

  /** The types of the local variables in a file's only method, by name. */
  static Map<String, Inferred> in(CompilationUnitTree file, JavacTask task) {
    InferredTypes reader = new InferredTypes(task);
    Map<String, Inferred> found = new HashMap<>();
    TreePath type = new TreePath(new TreePath(file), file.getTypeDecls().get(0));
    for (Tree member : ((ClassTree) type.getLeaf()).getMembers()) {
      if (member instanceof MethodTree method) {
        TreePath body = new TreePath(new TreePath(type, method), method.getBody());
        for (Tree statement : method.getBody().getStatements()) {
          if (statement instanceof VariableTree variable) {
            found.put(variable.getName().toString(), reader.of(new TreePath(body, variable)));
          }
        }
      }
    }
    return found;
  }

  private Inferred of(TreePath path) {
    Element variable = trees.getElement(path);
    if (variable == null) {
      return new Inferred("java.lang.Object", null);
    }
    String source = write(variable.asType(), 0);
    if (((VariableTree) path.getLeaf()).getInitializer() instanceof NewClassTree creation
        && creation.getClassBody() != null
        && variable.asType() instanceof DeclaredType anonymous
        && trees.getElement(new TreePath(path, creation)) instanceof ExecutableElement constructor
        && hasOwnMembers(anonymous)) {
      boolean ofInterface = !((TypeElement) anonymous.asElement()).getInterfaces().isEmpty();
      return new Inferred(
          source,
          new Anonymous(
              ofInterface,
              constructor.getParameters().stream()
                  .map(parameter -> write(parameter.asType(), 0))
                  .toList()));
    }
    return new Inferred(source, null);
  }

  private boolean hasOwnMembers(DeclaredType anonymous) {
    Set<String> inherited =
        types.directSupertypes(anonymous).stream()
            .flatMap(
                parent ->
                    task
                        .getElements()
                        .getAllMembers((TypeElement) types.asElement(parent))
                        .stream())
            .map(member -> member.getSimpleName().toString())
            .collect(toSet());
    return anonymous.asElement().getEnclosedElements().stream()
        .filter(
            member ->
                member.getKind() == ElementKind.FIELD || member.getKind() == ElementKind.METHOD)
        .anyMatch(member -> !inherited.contains(member.getSimpleName().toString()));
  }

  /**
   * A type that has no name in Java, or none that a cell may use, gives way to its most telling
   * supertype.
   */
  private String write(TypeMirror type, int depth) {
    return switch (depth > MAX_DEPTH ? TypeKind.OTHER : type.getKind()) {
      case BOOLEAN, BYTE, SHORT, INT, LONG, CHAR, FLOAT, DOUBLE ->
          type.getKind().name().toLowerCase(Locale.ROOT);
      case ARRAY -> write(((ArrayType) type).getComponentType(), depth) + "[]";
      case DECLARED ->
          isNameable(type)
              ? writeClass((DeclaredType) type, depth)
              : writeBest(types.directSupertypes(type), depth);
      case INTERSECTION -> writeBest(((IntersectionType) type).getBounds(), depth);
      case TYPEVAR -> write(((TypeVariable) type).getUpperBound(), depth + 1);
      case WILDCARD -> writeWildcard((WildcardType) type, depth);
      default -> "java.lang.Object";
    };
  }

  private String writeClass(DeclaredType type, int depth) {
    TypeElement element = (TypeElement) type.asElement();
    String name =
        type.getEnclosingType().getKind() == TypeKind.DECLARED
            ? write(type.getEnclosingType(), depth) + "." + element.getSimpleName()
            : element.getQualifiedName().toString();
    return type.getTypeArguments().isEmpty()
        ? name
        : name
            + type.getTypeArguments().stream()
                .map(argument -> depth >= MAX_DEPTH ? "?" : write(argument, depth + 1))
                .collect(joining(", ", "<", ">"));
  }

  private String writeWildcard(WildcardType type, int depth) {
    if (type.getSuperBound() != null) {
      return "? super " + write(type.getSuperBound(), depth);
    }
    return type.getExtendsBound() == null
        ? "?"
        : "? extends " + write(type.getExtendsBound(), depth);
  }

  private String writeBest(List<? extends TypeMirror> candidates, int depth) {
    return candidates.stream()
        .map(each -> write(each, depth))
        .filter(name -> !SAY_LITTLE.contains(name))
        .findFirst()
        .orElse("java.lang.Object");
  }

  private boolean isNameable(TypeMirror type) {
    for (Element at = types.asElement(type);
        at instanceof TypeElement element;
        at = at.getEnclosingElement()) {
      boolean ofNotebook =
          element.getQualifiedName().toString().startsWith(CellNames.PACKAGE + ".");
      boolean accessible =
          element.getModifiers().contains(Modifier.PUBLIC)
              || (ofNotebook && !element.getModifiers().contains(Modifier.PRIVATE));
      if (!accessible
          || element.getNestingKind() == NestingKind.ANONYMOUS
          || element.getNestingKind() == NestingKind.LOCAL) {
        return false;
      }
    }
    return true;
  }
}
