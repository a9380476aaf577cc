package dev.kiln.spark.engine.internal;

import dev.kiln.spark.interop.internal.Plans;
import dev.kiln.spark.interop.internal.Scala;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UserDefinedExpression;
import org.apache.spark.sql.catalyst.plans.logical.LeafNode;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;

/**
 * A query of relational operators and built-in, deterministic functions. Its rows don't depend on
 * how it is cut into tasks, and running it twice does no harm.
 *
 * @param operators all of them, with those of its subqueries
 */
record PlainQuery(LogicalPlan plan, List<LogicalPlan> operators) {
  private static final Set<String> RELATIONAL =
      Set.of(
          "Aggregate",
          "Expand",
          "Filter",
          "GlobalLimit",
          "Join",
          "LocalLimit",
          "LocalRelation",
          "Offset",
          "OneRowRelation",
          "Project",
          "Range",
          "Sort",
          "Union",
          "Window",
          "WindowGroupLimit");

  static Optional<PlainQuery> of(LogicalPlan plan) {
    List<LogicalPlan> operators = Plans.operatorsOf(plan);
    PlainQuery query = new PlainQuery(plan, operators);
    boolean plain =
        operators.stream()
                .allMatch(
                    node ->
                        !node.isStreaming()
                            && (RELATIONAL.contains(node.nodeName())
                                || Plans.filesOf(node).isPresent()))
            && query
                .expressions()
                .allMatch(part -> part.deterministic() && !(part instanceof UserDefinedExpression));
    return plain ? Optional.of(query) : Optional.empty();
  }

  /** Every part of every expression. The columns that a table only offers are not among them. */
  Stream<Expression> expressions() {
    return operators.stream()
        .filter(node -> !(node instanceof LeafNode))
        .flatMap(node -> Scala.list(node.expressions()).stream())
        .flatMap(expression -> Scala.nodes(expression).stream());
  }

  /** Its expressions, and the columns that it takes by position and so doesn't name. */
  Stream<Expression> valuesRead() {
    Stream<LogicalPlan> branches =
        operators.stream()
            .filter(Union.class::isInstance)
            .flatMap(union -> Scala.list(union.children()).stream());
    return Stream.concat(
        expressions(),
        Stream.of(Stream.of(plan), Scala.list(plan.subqueriesAll()).stream(), branches)
            .flatMap(results -> results)
            .flatMap(result -> Scala.list(result.output()).stream()));
  }

  List<HadoopFsRelation> tables() {
    return operators.stream().flatMap(node -> Plans.filesOf(node).stream()).toList();
  }

  /** Spark's estimate, which for files is their size. */
  double inputBytes() {
    return operators.stream()
        .filter(LeafNode.class::isInstance)
        .mapToDouble(leaf -> leaf.stats().sizeInBytes().doubleValue())
        .sum();
  }
}
