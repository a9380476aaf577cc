package dev.kiln.workspace;

import com.sun.source.tree.IdentifierTree;
import com.sun.source.tree.LambdaExpressionTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.util.TreeScanner;
import dev.kiln.kernel.source.SourceEdits;
import dev.kiln.kernel.source.Unit;
import dev.kiln.spark.udfs.TypedLambda;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Keeps the full types of a lambda that is passed to {@code udf}: see {@link TypedLambda}. */
public final class TypedUdfs {
  private static final int MAX_UDF_ARGUMENTS = 5;

  private TypedUdfs() {}

  public static void edit(Unit unit, SourceEdits edits) {
    new TreeScanner<@Nullable Void, @Nullable Void>() {
      @Override
      public @Nullable Void visitMethodInvocation(
          MethodInvocationTree call, @Nullable Void unused) {
        if (call.getMethodSelect() instanceof IdentifierTree name
            && Set.of("udf", "udaf").contains(name.getName().toString())
            && call.getArguments().size() == 1
            && call.getArguments().get(0) instanceof LambdaExpressionTree lambda
            && lambda.getParameters().size() <= MAX_UDF_ARGUMENTS
            && lambda.getParameters().stream().allMatch(parameter -> parameter.getType() != null)) {
          edits.surround(
              unit,
              lambda,
              "new " + TypedLambda.class.getName() + ".Of" + lambda.getParameters().size() + "<>(",
              ") {}");
        }
        return super.visitMethodInvocation(call, null);
      }
    }.scan(unit.trees(), null);
  }
}
