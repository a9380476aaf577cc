package dev.kiln.packaging;

import static java.util.stream.Collectors.joining;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.LambdaExpressionTree;
import com.sun.source.tree.LiteralTree;
import com.sun.source.tree.MemberReferenceTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.NewClassTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.TreePath;
import dev.kiln.kernel.source.JavaText;
import dev.kiln.spark.shuffle.StableHash;
import dev.kiln.spark.udfs.TypedLambda;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.TypeElement;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.util.ElementFilter;
import org.jspecify.annotations.Nullable;

/** Writes out what the kernel does for cell code unasked, and refuses what only a kernel can do. */
record PlainJava(Program program) {
  void apply() {
    for (TreePath node : program.nodes) {
      Tree tree = node.getLeaf();
      if (tree instanceof LambdaExpressionTree || tree instanceof MemberReferenceTree) {
        castIfAmbiguous(node);
      } else if (tree.getKind() == Tree.Kind.RECORD) {
        makeFitForTasks(node);
      } else if (tree instanceof MemberSelectTree select
          && select.toString().startsWith(TypedLambda.class.getName())
          && select.getIdentifier().contentEquals("TypedLambda")) {
        program.replace(node, program.shortened(node, TypedLambda.class.getName()));
      }
      refusalOf(node).ifPresent(reason -> program.refuse(node, reason));
    }
  }

  private void castIfAmbiguous(TreePath function) {
    if (function.getParentPath().getLeaf() instanceof MethodInvocationTree call
        && call.getArguments().contains(function.getLeaf())) {
      int position = call.getArguments().indexOf(function.getLeaf());
      boolean hasScalaTwin =
          program.calledWith(function).stream()
              .flatMap(
                  method ->
                      ElementFilter.methodsIn(
                              program.elements.getAllMembers((TypeElement) Program.ownerOf(method)))
                          .stream()
                          .filter(
                              other ->
                                  !other.equals(method)
                                      && other.getSimpleName().equals(method.getSimpleName())))
              .anyMatch(
                  other ->
                      other.isVarArgs()
                          && position < other.getParameters().size()
                          && other
                              .getParameters()
                              .get(position)
                              .asType()
                              .toString()
                              .startsWith("scala.Function"));
      if (hasScalaTwin) {
        String type =
            program
                .trees
                .getTypeMirror(function)
                .toString()
                .replaceAll("capture#\\d+ of ", "")
                .replace(",", ", ");
        program.insert(
            function, program.startOf(function), "(" + program.shortened(function, type) + ") ");
      }
    }
  }

  /**
   * A record becomes serializable, and one with an enum gets a hash code that is the same in every
   * JVM.
   */
  private void makeFitForTasks(TreePath node) {
    TypeElement record = (TypeElement) program.trees.getElement(node);
    if (!program.isA(record.asType(), Serializable.class.getName())) {
      String masked = JavaText.masked(program.fileOf(node));
      int body = masked.indexOf('{', program.startOf(node));
      while (!JavaText.openBrackets(masked.substring(program.startOf(node), body)).isEmpty()) {
        body = masked.indexOf('{', body + 1);
      }
      program.insert(
          node,
          masked.substring(0, body).stripTrailing().length(),
          (record.getInterfaces().isEmpty() ? " implements " : ", ")
              + program.shortened(node, Serializable.class.getName()));
    }
    boolean hasOwnHash =
        ((ClassTree) node.getLeaf())
            .getMembers().stream()
                .anyMatch(
                    member ->
                        member instanceof MethodTree method
                            && method.getName().contentEquals("hashCode"));
    if (!hasOwnHash
        && record.getRecordComponents().stream()
            .anyMatch(
                component -> holdsEnum(component.asType()) || takesOwnEnum(component.asType()))) {
      program.insert(
          node,
          program.endOf(node) - 1,
          "\n  @Override\n  public int hashCode() {\n    return %s.ofAll(new Object[] {%s});\n  }\n"
              .formatted(
                  program.shortened(node, StableHash.class.getName()),
                  record.getRecordComponents().stream()
                      .map(Element::getSimpleName)
                      .collect(joining(", "))));
    }
  }

  /** As an interface, or {@code Object}, may. */
  private boolean takesOwnEnum(TypeMirror type) {
    return (type instanceof DeclaredType declared
            && declared.getTypeArguments().stream().anyMatch(this::takesOwnEnum))
        || (type.getKind() != TypeKind.WILDCARD
            && program.nodes.stream()
                .filter(node -> node.getLeaf().getKind() == Tree.Kind.ENUM)
                .anyMatch(
                    node ->
                        program.types.isAssignable(
                            program.trees.getElement(node).asType(), program.types.erasure(type))));
  }

  private boolean holdsEnum(@Nullable TypeMirror type) {
    return type instanceof DeclaredType declared
        && (declared.asElement().getKind() == ElementKind.ENUM
            || declared.getTypeArguments().stream().anyMatch(this::holdsEnum));
  }

  private Optional<String> refusalOf(TreePath node) {
    if (node.getLeaf() instanceof LiteralTree literal
        && String.valueOf(literal.getValue()).matches("(?s)(file:)?/dbfs(/.*)?")) {
      return Optional.of(
          "A job has no /dbfs for Java's file classes. Use dbutils.fs, or Spark's readers and writers.");
    }
    boolean isCall =
        node.getLeaf() instanceof MethodInvocationTree || node.getLeaf() instanceof NewClassTree;
    if (!isCall || !(program.trees.getElement(node) instanceof ExecutableElement method)) {
      return Optional.empty();
    }
    String name = Program.ownerOf(method).getSimpleName() + "." + method.getSimpleName();
    List<@Nullable TypeMirror> operands =
        program.within(node).stream()
            .skip(1)
            .<@Nullable TypeMirror>map(program.trees::getTypeMirror)
            .toList();
    if (name.matches("(SparkSession|SQLContext)\\.createDataFrame|Encoders\\.(bean|kryo)")
        && operands.stream().anyMatch(PlainJava::isClassOfRecord)) {
      return Optional.of(
          "Plain Spark's "
              + method.getSimpleName()
              + " takes no record. Write toDS(values), or encoder(Type.class).");
    }
    if (name.matches(".*\\.hash(Code)?") && operands.stream().anyMatch(this::holdsEnum)) {
      return Optional.of(
          "An enum's hash code differs between executors, so keys would not meet. Hash its name().");
    }
    return Optional.ofNullable(
            Map.of(
                    "NotebookUtils.run",
                        "dbutils.notebook.run can't go into a job. Use %run, or package that notebook as a job of its own.",
                    "TaskValues.get",
                        "Task values exist only in kiln run. Take this value as a widget.",
                    "JavaSparkContext.<init>", "A job has its context already. Use sc.")
                .get(name))
        .filter(
            reason ->
                !name.startsWith("Java")
                    || !method.getParameters().toString().matches("sc|sparkContext"));
  }

  private static boolean isClassOfRecord(@Nullable TypeMirror type) {
    return type instanceof DeclaredType declared
        && declared.toString().startsWith("java.lang.Class<")
        && declared.getTypeArguments().get(0) instanceof DeclaredType argument
        && argument.asElement().getKind() == ElementKind.RECORD;
  }
}
