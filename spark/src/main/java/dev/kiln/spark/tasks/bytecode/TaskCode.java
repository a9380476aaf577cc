package dev.kiln.spark.tasks.bytecode;

import dev.kiln.kernel.libraries.ClassPath;
import dev.kiln.kernel.loading.CodeGraph;
import java.util.List;
import java.util.Set;
import org.objectweb.asm.tree.ClassNode;

/** Makes one notebook's classes fit to run in Spark's tasks. */
public final class TaskCode {
  /**
   * What the code that Spark generates imports, and would take for a cell's type with no package.
   */
  private static final Set<String> IMPORTED_BY_SPARK =
      Set.of(
          "Platform",
          "InternalRow",
          "UnsafeRow",
          "GeographyVal",
          "GeometryVal",
          "UTF8String",
          "Decimal",
          "CalendarInterval",
          "VariantVal",
          "ArrayData",
          "UnsafeArrayData",
          "MapData",
          "UnsafeMapData",
          "Expression",
          "TaskContext",
          "TaskKilledException",
          "InputMetrics",
          "CollationAwareUTF8String",
          "CollationFactory",
          "CollationSupport",
          "QueryExecutionErrors",
          "GeneratedClass");

  private static final List<String> PACKAGES_OF_GENERATED_CODE =
      List.of("java.lang.", "org.apache.spark.sql.catalyst.expressions.");

  private final Fields fields = new Fields();
  private final FieldRewriter fieldRewriter = new FieldRewriter(fields);
  private final HandOffRewriter handOffRewriter;

  public TaskCode(CodeGraph graph) {
    handOffRewriter = new HandOffRewriter(fields, graph);
  }

  /** Whether the code that Spark generates would mistake a type with this name. */
  public static boolean isReserved(String typeName, ClassPath libraries) {
    // That code's compiler would also take a type with a variable's name for the variable, and a
    // package for a type.
    return IMPORTED_BY_SPARK.contains(typeName)
        || (!typeName.contains(".") && !Character.isUpperCase(typeName.charAt(0)))
        || PACKAGES_OF_GENERATED_CODE.stream()
            .anyMatch(prefix -> libraries.outline(prefix + typeName).isPresent());
  }

  public void rewrite(List<ClassNode> batch) {
    batch.forEach(fields::declare);
    batch.forEach(TypeRewriter::rewrite);
    batch.forEach(handOffRewriter::rewrite);
    fieldRewriter.rewrite(batch);
    batch.forEach(CapturingLambdas::add);
  }
}
