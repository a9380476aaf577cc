package dev.kiln.spark.engine.internal;

import static java.util.stream.Collectors.toSet;

import dev.kiln.spark.interop.internal.Plans;
import dev.kiln.spark.interop.internal.Scala;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.objects.UnwrapOption;
import org.apache.spark.sql.catalyst.expressions.objects.WrapOption;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.GlobalLimit;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LeafNode;
import org.apache.spark.sql.catalyst.plans.logical.LocalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Offset;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.types.DatetimeType;
import scala.PartialFunction;
import scala.collection.immutable.Seq;

/** Turns an optimized plan into one for Comet. */
final class CometPlan {
  private CometPlan() {}

  /** The first expression that keeps a plan on Spark. */
  static Optional<Expression> obstacleIn(LogicalPlan plan) {
    LogicalPlan result = belowLimits(leaveResultToSpark(plan));
    Stream<Expression> evaluated =
        PlainQuery.of(result).orElseThrow().operators().stream()
            .filter(node -> !(node instanceof LeafNode))
            .flatMap(node -> Scala.list(node.expressions()).stream())
            .flatMap(
                each ->
                    isLeftToSpark(each)
                        ? Scala.list(each.references().toSeq()).stream()
                        : Stream.of(each));
    return Stream.concat(
            evaluated,
            result instanceof Project ? Stream.empty() : Scala.list(result.output()).stream())
        .flatMap(SameAnswers::barredIn)
        .findFirst();
  }

  static LogicalPlan of(LogicalPlan plan) {
    Set<ExprId> times =
        PlainQuery.of(plan)
            .orElseThrow()
            .valuesRead()
            .filter(part -> part instanceof Attribute && part.dataType() instanceof DatetimeType)
            .map(part -> ((Attribute) part).exprId())
            .collect(toSet());
    return leaveResultToSpark(plan.clone())
        .transformUpWithSubqueries(PartialFunction.fromFunction(node -> forComet(node, times)));
  }

  private static LogicalPlan forComet(LogicalPlan node, Set<ExprId> timesRead) {
    if (node instanceof LeafNode) {
      boolean readsTimes =
          Scala.list(node.output()).stream()
              .anyMatch(column -> timesRead.contains(column.exprId()));
      return Plans.filesOf(node)
          .map(table -> Scala.copyWith(node, table, LocalParquet.of(table, readsTimes)))
          .orElse(node);
    }
    LogicalPlan guarded = node.mapExpressions(CalendarRange::guard);
    return guarded instanceof Join join ? CometJoins.tame(join) : guarded;
  }

  /**
   * A query's last step may use any function, as {@code show} does to format its values. Comet
   * works out the arguments, and Spark the rest.
   */
  private static LogicalPlan leaveResultToSpark(LogicalPlan plan) {
    if (isLimit(plan)) {
      return plan.mapChildren(CometPlan::leaveResultToSpark);
    }
    if (plan instanceof Project project) {
      return split(project.projectList(), arguments -> project.child(), false).orElse(plan);
    }
    if (plan instanceof Aggregate aggregate) {
      return split(
              aggregate.aggregateExpressions(),
              arguments -> Scala.copyWith(aggregate, aggregate.aggregateExpressions(), arguments),
              true)
          .orElse(plan);
    }
    return plan;
  }

  private static Optional<LogicalPlan> split(
      Seq<NamedExpression> columns,
      Function<Seq<NamedExpression>, LogicalPlan> source,
      boolean aggregated) {
    if (Scala.list(columns).stream()
        .allMatch(column -> SameAnswers.forAllOf((Expression) column))) {
      return Optional.empty();
    }
    Map<Expression, Alias> arguments = new LinkedHashMap<>();
    List<NamedExpression> result = new ArrayList<>();
    for (NamedExpression column : Scala.list(columns)) {
      Expression value = column instanceof Alias alias ? alias.child() : (Expression) column;

      result.add(
          Plans.alias(
              leftToSpark(aggregated ? withArgumentsIn(arguments, value) : value),
              column.name(),
              column.exprId()));
    }
    return Optional.of(
        new Project(Scala.seq(result), source.apply(Scala.seq(List.copyOf(arguments.values())))));
  }

  private static Expression withArgumentsIn(Map<Expression, Alias> arguments, Expression value) {
    if (value instanceof AggregateExpression
        || value instanceof AttributeReference
        || value instanceof SubqueryExpression) {
      return arguments
          .computeIfAbsent(value, each -> Plans.alias(each, "c" + arguments.size()))
          .toAttribute();
    }
    return value.mapChildren(child -> withArgumentsIn(arguments, child));
  }

  /** The same value, inside expressions that Comet doesn't know. */
  private static Expression leftToSpark(Expression value) {
    return new UnwrapOption(value.dataType(), new WrapOption(value, value.dataType()));
  }

  private static boolean isLeftToSpark(Expression column) {
    return column instanceof Alias alias && alias.child() instanceof UnwrapOption;
  }

  private static LogicalPlan belowLimits(LogicalPlan plan) {
    return isLimit(plan) ? belowLimits(plan.children().head()) : plan;
  }

  private static boolean isLimit(LogicalPlan plan) {
    return plan instanceof GlobalLimit || plan instanceof LocalLimit || plan instanceof Offset;
  }
}
