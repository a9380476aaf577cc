package dev.kiln.packaging;

import static java.util.Objects.requireNonNull;

import com.sun.source.tree.BlockTree;
import com.sun.source.tree.CaseTree;
import com.sun.source.tree.ClassTree;
import com.sun.source.tree.ForLoopTree;
import com.sun.source.tree.LabeledStatementTree;
import com.sun.source.tree.LambdaExpressionTree;
import com.sun.source.tree.MemberReferenceTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.NewClassTree;
import com.sun.source.tree.StatementTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.TryTree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.TreePath;
import dev.kiln.job.Shared;
import dev.kiln.job.SharedFields;
import dev.kiln.job.SparkJob;
import dev.kiln.kernel.source.JavaText;
import java.io.Serializable;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.Modifier;
import org.jspecify.annotations.Nullable;

/**
 * Brings the notebook's variables to the tasks that read them. They are static fields, which an
 * executor would find empty. A lambda gets a local copy to capture. What tasks reach through a
 * method is marked {@link Shared}.
 */
final class TaskVariables {

  private static final Pattern FINAL = Pattern.compile("\\bfinal\\s");
  private static final Pattern UNREPEATABLE =
      Pattern.compile(
          "(?i)random|now\\(|currentTime|nanoTime|getenv|getProperty|Files\\.|dbutils|spark\\.");

  private final Program program;
  private final JobSource source;

  /** The declarations of the program's methods and static fields. */
  private final Map<Element, TreePath> declarations = new HashMap<>();

  private final Changes changes;
  private final Set<Tree> reached = new HashSet<>();
  private final Set<Tree> inTasks = new HashSet<>();
  private final Map<Element, TreePath> shared = new LinkedHashMap<>();

  /** The first function that surely reads each field. */
  private final Map<Element, TreePath> firstReaders = new HashMap<>();

  private @Nullable TreePath function;
  private final Set<Tree> braced = new HashSet<>();

  /** One declaration may have several fields. */
  private final Set<String> marked = new HashSet<>();

  TaskVariables(Program program, JobSource source) {
    this.program = program;
    this.source = source;
    changes = new Changes(program);
    for (TreePath node : program.nodes) {
      if ((node.getLeaf() instanceof MethodTree || node.getLeaf() instanceof VariableTree)
          && node.getParentPath().getLeaf() instanceof ClassTree) {
        declarations.put(program.trees.getElement(node), node);
      }
    }
  }

  /** Returns the names of the classes that have shared fields. */
  List<String> apply() {
    for (TreePath node : program.nodes) {
      if (isTaskFunction(node) && Program.ancestorsOf(node).noneMatch(this::isTaskFunction)) {
        function = node;
        carry(node);
      }
    }
    function = null;
    // Any object of a type may be a task's data or function, and an executor runs its initializers.
    program.nodes.stream()
        .filter(
            node ->
                node.getParentPath() != null
                    && node.getParentPath().getLeaf() instanceof ClassTree
                    && !isMain(program.trees.getElement(node.getParentPath())))
        .filter(
            node ->
                node.getLeaf() instanceof BlockTree
                    || node.getLeaf() instanceof VariableTree
                    || (node.getLeaf() instanceof MethodTree
                        && !isStatic(program.trees.getElement(node))))
        .filter(node -> !isMain(program.trees.getElement(outermostTypeOf(node))))
        .forEach(this::follow);
    return shared.entrySet().stream()
        .filter(field -> share(field.getKey(), field.getValue()))
        .map(field -> Program.ownerOf(field.getKey()))
        .sorted(Comparator.comparing(type -> !isMain(type)))
        .map(Element::toString)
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
      Element used = program.usedAt(node);
      if (used != null && isVariable(used) && statement.isPresent()) {
        if (Changes.isWritten(node)) {
          program.refuse(
              node,
              "A task can't assign the variable " + used.getSimpleName() + ". Use an accumulator.");
        } else if ((changes.writesOf(used) > 1 || isMutatedAfter(function, used))
            && !isHandedOverAtOnce(function)) {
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
    List<String> declared =
        copies.entrySet().stream()
            .map(copy -> "var " + copy.getValue() + " = " + valueOf(copy.getKey(), function) + ";")
            .toList();
    if (statement.isPresent() && !copies.isEmpty() && isMadeLaterThan(statement.get(), function)) {
      // The one expression that can have statements.
      program.insert(
          function,
          program.startOf(function),
          "switch (0) { default -> { " + String.join(" ", declared) + " yield ");
      program.insert(function, program.endOf(function), "; } }");
    } else if (!copies.isEmpty()) {
      declareBefore(statement.orElseThrow(), declared);
    }
  }

  private String valueOf(Element variable, TreePath reader) {
    return changes.canChangeInside(variable)
            && isHandedOverAtOnce(reader)
            && usesAfter(reader, variable).findAny().isPresent()
        ? program.shortened(reader, SparkJob.class.getName())
            + ".asItIsNow("
            + variable.getSimpleName()
            + ")"
        : variable.getSimpleName().toString();
  }

  /** As in the condition of a loop, or in another lambda. */
  private boolean isMadeLaterThan(TreePath statement, TreePath reader) {
    return isLoop(statement)
        || Program.ancestorsOf(reader)
            .takeWhile(path -> !path.equals(statement))
            .anyMatch(path -> path.getLeaf() instanceof LambdaExpressionTree);
  }

  /** The driver's uses that may come after a function was made. */
  private Stream<TreePath> usesAfter(TreePath reader, Element variable) {
    int start =
        program.startOf(
            Program.ancestorsOf(reader)
                .filter(TaskVariables::isLoop)
                .reduce(reader, (inner, outer) -> outer));
    return changes
        .usesOf(variable)
        .filter(use -> Program.ancestorsOf(use).noneMatch(this::isTaskFunction))
        .filter(use -> !isInCell(use) || !isInCell(reader) || program.startOf(use) > start);
  }

  private boolean isMutatedAfter(TreePath reader, Element variable) {
    return isInCell(reader)
        && usesAfter(reader, variable).anyMatch(use -> isInCell(use) && changes.isMutatedAt(use));
  }

  private boolean isInCell(TreePath node) {
    return Program.ancestorsOf(node)
        .anyMatch(
            path ->
                path.getLeaf() instanceof MethodTree method
                    && source.cellMethods.contains(method.getName().toString()));
  }

  private static boolean isLoop(TreePath node) {
    return node.getLeaf().getKind().name().endsWith("_LOOP");
  }

  private void declareBefore(TreePath statement, List<String> declared) {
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
    declared.forEach(
        copy -> program.insert(statement, start, copy + (before.isBlank() ? "\n" + before : " ")));
  }

  private void follow(TreePath declaration) {
    if (reached.add(declaration.getLeaf())) {
      for (TreePath node : program.within(declaration)) {
        if (function != null) {
          inTasks.add(node.getLeaf());
        }
        reach(program.usedAt(node), node);
      }
    }
  }

  private void reach(@Nullable Element used, TreePath use) {
    TreePath declaration = declarations.get(used);
    if (used != null && declaration != null) {
      if (used.getKind() == ElementKind.FIELD
          && (isStatic(used) || Program.ownerOf(used).getKind() == ElementKind.ENUM)) {
        shared.putIfAbsent(used, use);
        if (function != null) {
          firstReaders.putIfAbsent(used, function);
        }
      }
      follow(declaration);
    }
  }

  /** Marks a field if the driver may have another value than its class starts with. */
  private boolean share(Element field, TreePath use) {
    TreePath declaration = requireNonNull(declarations.get(field));
    Optional<String> refusal = refusalOf(field);
    refusal.ifPresent(reason -> program.refuse(use, reason));
    if (refusal.isPresent() || !mayDiffer(field, (VariableTree) declaration.getLeaf())) {
      return false;
    }
    Element owner = Program.ownerOf(field);
    if (marked.add(owner.toString())) {
      program.insert(
          declaration,
          program.endOf(declaration.getParentPath()) - 1,
          "\n  static {\n    %s.areReadyIn(%s.class);\n  }\n"
              .formatted(
                  program.shortened(declaration, SharedFields.class.getName()),
                  owner.getSimpleName()));
    }
    int start = program.startOf(declaration);
    if (marked.add(start + " " + field.getEnclosingElement())) {
      String required =
          isVariable(field) && firstReaders.containsKey(field) ? "(required = true)" : "";
      program.insert(
          declaration,
          start,
          "@" + program.shortened(declaration, Shared.class.getName()) + required + " ");
      // No one can give a final field another value.
      FINAL
          .matcher(JavaText.masked(program.fileOf(declaration)))
          .region(start, start + program.lengthOfModifiers(declaration) + 1)
          .results()
          .forEach(word -> program.remove(declaration, word.start(), word.end()));
    }
    return true;
  }

  private boolean mayDiffer(Element field, VariableTree declaration) {
    String initializer = String.valueOf(declaration.getInitializer());
    return isStatic(field)
        && !field.getModifiers().contains(Modifier.TRANSIENT)
        && !Program.ownerOf(field).getKind().isInterface()
        // Each executor needs its own numbers.
        && !program.isA(field.asType(), "java.util.Random")
        && (changes.writesOf(field) > 0
            || UNREPEATABLE.matcher(initializer).find()
            || (changes.canChangeInside(field)
                && !initializer.matches("(?s)(List|Set|Map)\\.of\\([^()]*\\)")));
  }

  private Optional<String> refusalOf(Element field) {
    String name = field.getSimpleName().toString();
    TreePath reader = firstReaders.get(field);
    boolean isOutOfReach = !isStatic(field) || Program.ownerOf(field).getKind().isInterface();
    if (isOutOfReach
        && reader != null
        && changes
            .usesOf(field)
            .anyMatch(
                use ->
                    !inTasks.contains(use.getLeaf())
                        && (Changes.isWritten(use) || changes.isMutatedAt(use))
                        && Program.ancestorsOf(use)
                            .noneMatch(
                                path ->
                                    path.getLeaf() instanceof MethodTree method
                                        && method.getReturnType() == null))) {
      return Optional.of(
          "Tasks read "
              + name
              + ", which cells change, and a job can't send a field of an enum or an interface. Make it a static field of a class.");
    }
    if (isVariable(field)
        && (changes.writesOf(field) > 1 || (reader != null && isMutatedAfter(reader, field)))) {
      return Optional.of(
          "Tasks read "
              + name
              + " here, and the notebook gives it a value more than once. Pass it as an argument, or give each value a variable of its own.");
    }
    return Optional.of(
            "Tasks use the accumulator "
                + name
                + " here. In a job it must be named in the lambda itself: pass it as an argument.")
        .filter(
            any ->
                isStatic(field)
                    && program.isA(field.asType(), "org.apache.spark.util.AccumulatorV2")
                    && (isVariable(field) || reader != null));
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

  private boolean isVariable(Element element) {
    return element.getKind() == ElementKind.FIELD && isMain(element.getEnclosingElement());
  }

  private boolean isMain(@Nullable Element type) {
    return String.valueOf(type).equals(source.main.packageName + "." + source.main.name);
  }

  private static TreePath outermostTypeOf(TreePath node) {
    return Program.ancestorsOf(node)
        .filter(path -> path.getLeaf() instanceof ClassTree)
        .reduce(node, (inner, outer) -> outer);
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
}
