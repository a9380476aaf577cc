package dev.kiln.packaging;

import com.sun.source.tree.ArrayAccessTree;
import com.sun.source.tree.AssignmentTree;
import com.sun.source.tree.CompoundAssignmentTree;
import com.sun.source.tree.MemberReferenceTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.UnaryTree;
import com.sun.source.util.TreePath;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.lang.model.element.Element;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;

/** Where a program changes its fields, or their objects. */
record Changes(Program program) {
  private static final Pattern MUTATOR =
      Pattern.compile(
          "(put|add|set|remove|clear|merge|compute|append|replace|offer|push|increment).*");
  private static final Pattern IMMUTABLE =
      Pattern.compile(
          "java\\.lang\\.(String|Boolean|Character|Byte|Short|Integer|Long|Float|Double|Class)|java\\.(math|time)\\..*|java\\.util\\.(UUID|Locale|regex\\.Pattern)"
              + "|org\\.(apache\\.spark|slf4j|apache\\.logging)\\..*");

  Stream<TreePath> usesOf(Element field) {
    return program.nodes.stream().filter(node -> field.equals(program.usedAt(node)));
  }

  long writesOf(Element field) {
    return usesOf(field).filter(Changes::isWritten).count();
  }

  /** Spark's own objects count as unchanging: accumulators and broadcasts must stay themselves. */
  boolean canChangeInside(Element field) {
    TypeMirror type = program.types.erasure(field.asType());
    return !type.getKind().isPrimitive()
        && !program.isA(type, "java.lang.Enum")
        && !IMMUTABLE.matcher(type.toString()).matches();
  }

  /** By the usual names. An unusual change is not seen. */
  boolean isMutatedAt(TreePath use) {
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

  static boolean isWritten(TreePath node) {
    Tree parent = node.getParentPath() == null ? null : node.getParentPath().getLeaf();
    return (parent instanceof AssignmentTree plain && plain.getVariable().equals(node.getLeaf()))
        || (parent instanceof CompoundAssignmentTree compound
            && compound.getVariable().equals(node.getLeaf()))
        || (parent instanceof UnaryTree step && step.getKind().name().endsWith("CREMENT"));
  }
}
