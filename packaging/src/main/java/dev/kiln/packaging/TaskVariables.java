package dev.kiln.packaging;

import static java.util.Objects.requireNonNull;

import com.sun.source.tree.ArrayAccessTree;
import com.sun.source.tree.AssignmentTree;
import com.sun.source.tree.BlockTree;
import com.sun.source.tree.CaseTree;
import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.CompoundAssignmentTree;
import com.sun.source.tree.ForLoopTree;
import com.sun.source.tree.IdentifierTree;
import com.sun.source.tree.LabeledStatementTree;
import com.sun.source.tree.LambdaExpressionTree;
import com.sun.source.tree.MemberReferenceTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.NewClassTree;
import com.sun.source.tree.StatementTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.TryTree;
import com.sun.source.tree.UnaryTree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.TreePath;
import dev.kiln.job.Shared;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.Modifier;
import javax.lang.model.type.TypeKind;
import org.jspecify.annotations.Nullable;

/**
 * Brings the notebook's variables to the tasks that read them. They are static fields, which an
 * executor would find empty. A lambda gets a local copy to capture. What tasks reach through a
 * method is marked {@link Shared}.
 */
final class TaskVariables {
  private static final Pattern MUTATOR =
      Pattern.compile(
          "(put|add|set|remove|clear|merge|compute|append|replace|offer|push|increment).*");

  private final Program program;
  private final JobSource source;

  /** The declarations of the program's methods and static fields. */
  private final Map<Element, TreePath> declarations = new HashMap<>();

  private final Map<Element, List<TreePath>> writes = new HashMap<>();
  private final Set<Element> reached = new HashSet<>();
  private final Set<Tree> inTasks = new HashSet<>();
  private final Map<Element, TreePath> shared = new LinkedHashMap<>();
  private final Set<Tree> braced = new HashSet<>();

  /** One declaration may have several fields. */
  private final Set<String> marked = new HashSet<>();

  TaskVariables(Program program, JobSource source) {
    this.program = program;
    this.source = source;
    for (TreePath node : program.nodes) {
      if ((node.getLeaf() instanceof MethodTree || node.getLeaf() instanceof VariableTree)
          && node.getParentPath().getLeaf() instanceof ClassTree) {
        declarations.put(program.trees.getElement(node), node);
      } else if (isWritten(node)) {
        writes
            .computeIfAbsent(program.trees.getElement(node), unused -> new ArrayList<>())
            .add(node);
      }
    }
  }

  /** Returns the names of the classes that have shared fields. */
  List<String> apply() {
    for (TreePath node : program.nodes) {
      if (isTaskFunction(node) && Program.ancestorsOf(node).noneMatch(this::isTaskFunction)) {
        carry(node);
      } else if (node.getLeaf() instanceof ClassTree
          && isTopLevel(node)
          && !isMain(program.trees.getElement(node))) {
        // Any of its objects may be a task's data or function.
        declarations.forEach(
            (member, path) -> {
              if (path.getCompilationUnit().equals(node.getCompilationUnit())
                  && (!isStatic(member) || member.getKind() == ElementKind.FIELD)) {
                follow(path);
              }
            });
      }
    }
    return shared.entrySet().stream()
        .filter(field -> share(field.getKey(), field.getValue()))
        .map(field -> Program.ownerOf(field.getKey()).toString())
        .distinct()
        .toList();
  }

  /**
   * Such a function is one that Spark may send to executors. That of foreachBatch runs on the
   * driver.
   */
  private boolean isTaskFunction(TreePath node) {
    Tree tree = node.getLeaf();
    return (tree instanceof LambdaExpressionTree
            || tree instanceof MemberReferenceTree
            || (tree instanceof NewClassTree creation && creation.getClassBody() != null))
        && program.isA(program.trees.getTypeMirror(node), Serializable.class.getName())
        && program
            .calledWith(node)
            .filter(method -> method.getSimpleName().contentEquals("foreachBatch"))
            .isEmpty();
  }

  private void carry(TreePath function) {
    Optional<TreePath> statement =
        Program.ancestorsOf(function)
            .takeWhile(path -> !(path.getLeaf() instanceof ClassTree))
            .filter(
                path ->
                    path.getLeaf() instanceof StatementTree
                        && !(path.getParentPath().getLeaf() instanceof ClassTree)
                        && !isInHeader(path))
            .findFirst();
    Map<Element, String> copies = new LinkedHashMap<>();
    for (TreePath node : program.within(function)) {
      inTasks.add(node.getLeaf());
      Element used = usedAt(node);
      if (used != null && isVariable(used) && statement.isPresent()) {
        if (isWritten(node)) {
          program.refuse(
              node,
              "A task can't assign the variable " + used.getSimpleName() + ". Use an accumulator.");
        } else if (changes(used) && !isHandedOverAtOnce(function)) {
          program.refuse(
              node,
              used.getSimpleName()
                  + " changes while a function that reads it is kept for later. Write the function inside Spark's call, or give each value a variable of its own.");
        }
        program.replace(
            node,
            copies.computeIfAbsent(
                used, variable -> source.unused(variable.getSimpleName() + "Copy")));
      } else {
        reach(used, node);
      }
    }
    statement.filter(any -> !copies.isEmpty()).ifPresent(path -> declareBefore(path, copies));
  }

  private void declareBefore(TreePath statement, Map<Element, String> copies) {
    int start = program.startOf(statement);
    String before =
        program
            .fileOf(statement)
            .substring(program.fileOf(statement).lastIndexOf('\n', start) + 1, start);
    Tree parent = statement.getParentPath().getLeaf();
    boolean standsAlone =
        !(parent instanceof BlockTree)
            && !(parent instanceof CaseTree label
                && label.getCaseKind() == CaseTree.CaseKind.STATEMENT);
    if (standsAlone && braced.add(statement.getLeaf())) {
      program.insert(statement, start, "{ ");
      program.insert(statement, program.endOf(statement), " }");
    }
    copies.forEach(
        (variable, copy) ->
            program.insert(
                statement,
                start,
                "var "
                    + copy
                    + " = "
                    + variable.getSimpleName()
                    + ";"
                    + (before.isBlank() ? "\n" + before : " ")));
  }

  private void follow(TreePath declaration) {
    if (reached.add(program.trees.getElement(declaration))) {
      for (TreePath node : program.within(declaration)) {
        inTasks.add(node.getLeaf());
        reach(usedAt(node), node);
      }
    }
  }

  private void reach(@Nullable Element used, TreePath use) {
    TreePath declaration = declarations.get(used);
    if (used != null && declaration != null) {
      if (used.getKind() == ElementKind.FIELD && isStatic(used)) {
        shared.putIfAbsent(used, use);
      }
      follow(declaration);
    }
  }

  /** Marks a field if the driver may have another value than its class starts with. */
  private boolean share(Element field, TreePath use) {
    String name = field.getSimpleName().toString();
    Set<Modifier> modifiers = field.getModifiers();
    boolean isMutated =
        program.nodes.stream()
            .anyMatch(
                node ->
                    field.equals(usedAt(node))
                        && !inTasks.contains(node.getLeaf())
                        && isMutatedAt(node));
    if (modifiers.contains(Modifier.FINAL) && isMutated) {
      program.refuse(
          use,
          "Tasks read "
              + name
              + ", which cells change, and an executor can't be given a final field. Remove final.");
    } else if (isVariable(field) && changes(field)) {
      program.refuse(
          use,
          "Tasks read "
              + name
              + " here, and the notebook assigns it more than once. Pass it as an argument, or give each value a variable of its own.");
    } else if (isVariable(field)
        && program.isA(field.asType(), "org.apache.spark.util.AccumulatorV2")) {
      program.refuse(
          use,
          "Tasks use the accumulator "
              + name
              + " here. In a job it must be named in the lambda itself: pass it as an argument.");
    }
    boolean isShared =
        !modifiers.contains(Modifier.FINAL)
            && !modifiers.contains(Modifier.TRANSIENT)
            && (isMutated || writes.containsKey(field));
    if (isShared) {
      TreePath declaration = requireNonNull(declarations.get(field));
      if (marked.add(program.startOf(declaration) + " " + field.getEnclosingElement())) {
        program.insert(
            declaration,
            program.startOf(declaration),
            "@" + program.shortened(declaration, Shared.class.getName()) + " ");
      }
    }
    return isShared;
  }

  private boolean isMutatedAt(TreePath use) {
    TreePath parent = use.getParentPath();
    return (parent.getLeaf() instanceof MemberSelectTree select
            && (MUTATOR.matcher(select.getIdentifier()).matches() || isWritten(parent)))
        || (parent.getLeaf() instanceof ArrayAccessTree && isWritten(parent))
        || program
            .calledWith(use)
            .filter(
                method ->
                    Program.ownerOf(method).toString().matches("java\\.util\\.(Collections|Arrays)")
                        && method.getReturnType().getKind() == TypeKind.VOID)
            .isPresent()
        || (parent.getLeaf() instanceof MemberReferenceTree reference
            && MUTATOR.matcher(reference.getName()).matches());
  }

  /** Whether a variable gets a value anywhere but in one statement of a cell. */
  private boolean changes(Element variable) {
    return writes.getOrDefault(variable, List.of()).size() > 1;
  }

  /** Then a copy is taken when the kernel would take one. */
  private boolean isHandedOverAtOnce(TreePath function) {
    return program
        .calledWith(function)
        .filter(
            method ->
                Program.ownerOf(method).toString().startsWith("org.apache.spark.")
                    && !method.getSimpleName().toString().matches("register|udf"))
        .isPresent();
  }

  private @Nullable Element usedAt(TreePath node) {
    Tree tree = node.getLeaf();
    return tree instanceof IdentifierTree
            || tree instanceof MemberSelectTree
            || tree instanceof MemberReferenceTree
            || tree instanceof NewClassTree
        ? program.trees.getElement(node)
        : null;
  }

  private boolean isVariable(Element element) {
    return element.getKind() == ElementKind.FIELD && isMain(element.getEnclosingElement());
  }

  private boolean isMain(@Nullable Element type) {
    return String.valueOf(type).equals(source.main.packageName + "." + source.main.name);
  }

  private static boolean isTopLevel(TreePath type) {
    return type.getParentPath().getLeaf() instanceof CompilationUnitTree;
  }

  /** No other statement can stand before one in the head of a for or a try. */
  private static boolean isInHeader(TreePath statement) {
    Tree parent = statement.getParentPath().getLeaf();
    return (parent instanceof ForLoopTree loop && !loop.getStatement().equals(statement.getLeaf()))
        || parent instanceof TryTree
        || parent instanceof LabeledStatementTree;
  }

  private static boolean isStatic(Element member) {
    return member.getModifiers().contains(Modifier.STATIC);
  }

  private static boolean isWritten(TreePath node) {
    Tree parent = node.getParentPath() == null ? null : node.getParentPath().getLeaf();
    return (parent instanceof AssignmentTree plain && plain.getVariable().equals(node.getLeaf()))
        || (parent instanceof CompoundAssignmentTree compound
            && compound.getVariable().equals(node.getLeaf()))
        || (parent instanceof UnaryTree step && step.getKind().name().endsWith("CREMENT"));
  }
}
