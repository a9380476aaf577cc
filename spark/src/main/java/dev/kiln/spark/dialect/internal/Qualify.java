package dev.kiln.spark.dialect.internal;

import dev.kiln.spark.interop.internal.Plans;
import dev.kiln.spark.interop.internal.Scala;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.analysis.MultiAlias;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.analysis.UnresolvedFunction;
import org.apache.spark.sql.catalyst.analysis.UnresolvedHaving;
import org.apache.spark.sql.catalyst.analysis.UnresolvedStar;
import org.apache.spark.sql.catalyst.analysis.UnresolvedStarExceptOrReplace;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Ascending$;
import org.apache.spark.sql.catalyst.expressions.Exists;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.NullsFirst$;
import org.apache.spark.sql.catalyst.expressions.ScalarSubquery;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.WindowExpression;
import org.apache.spark.sql.catalyst.expressions.WindowSpecDefinition;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Distinct;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.plans.logical.UnresolvedHint;
import org.apache.spark.sql.catalyst.plans.logical.WithWindowDefinition;
import scala.Option;
import scala.collection.immutable.Seq;

/**
 * {@code QUALIFY}: a filter after the windows and before DISTINCT. The SELECT gets hidden columns
 * for the inputs and aggregates that the condition reads, and the condition is computed above it,
 * so that an alias means the very value that is shown. An input column wins over an alias.
 */
final class Qualify {
  private static final String HIDDEN = "kiln_qualify_";

  private final LogicalPlan select;
  private final LogicalPlan from;
  private final List<NamedExpression> hidden = new ArrayList<>();

  private Qualify(LogicalPlan select, LogicalPlan from) {
    this.select = select;
    this.from = from;
  }

  /** For the parser: puts the condition in its place in a query specification's plan. */
  static LogicalPlan attach(LogicalPlan plan, Expression condition) {
    if (plan instanceof UnresolvedHint
        || plan instanceof WithWindowDefinition
        || plan instanceof Distinct) {
      return plan.mapChildren(child -> attach(child, condition));
    }
    // Spark's rules would act at first sight on a window in a filter, so a sort carries the
    // condition.
    return new Sort(
        Scala.seq(
            List.of(
                new SortOrder(
                    condition, Ascending$.MODULE$, NullsFirst$.MODULE$, Scala.seq(List.of())))),
        false,
        changeSelect(
            plan,
            select -> select.mapChildren(from -> new Deferred(from, Deferred.Purpose.QUALIFY))),
        Option.empty());
  }

  /** For the analyzer, once the input columns are known. */
  static LogicalPlan resolve(LogicalPlan plan) {
    if (!(plan instanceof Sort carrier)) {
      return plan;
    }
    LogicalPlan select =
        carrier.child() instanceof UnresolvedHaving having ? having.child() : carrier.child();
    return Scala.list(select.children()).stream()
        .flatMap(child -> Deferred.readyIn(child, Deferred.Purpose.QUALIFY).stream())
        .findFirst()
        .map(from -> new Qualify(select, from).expand(carrier))
        .orElse(plan);
  }

  /** The SELECT may stand under a HAVING. */
  private static LogicalPlan changeSelect(LogicalPlan plan, UnaryOperator<LogicalPlan> change) {
    return plan instanceof UnresolvedHaving ? plan.mapChildren(change::apply) : change.apply(plan);
  }

  private LogicalPlan expand(Sort carrier) {
    NamedExpression passes =
        Plans.alias(overHiddenColumns(carrier.order().head().child()), HIDDEN + "passes");
    List<NamedExpression> items = new ArrayList<>(Scala.list(items()));
    items.addAll(hidden);
    LogicalPlan wider =
        Scala.copyWith(select, items(), Scala.seq(items)).mapChildren(deferred -> from);
    LogicalPlan judged =
        new Project(
            Scala.seq(List.of(new UnresolvedStar(Option.empty()), passes)),
            changeSelect(carrier.child(), old -> wider));
    List<Seq<String>> dropped =
        Stream.concat(hidden.stream(), Stream.of(passes))
            .map(column -> Scala.seq(List.of(column.name())))
            .toList();
    return new Project(
        Scala.seq(
            List.of(
                new UnresolvedStarExceptOrReplace(
                    Option.empty(), Scala.seq(dropped), Option.empty()))),
        new Filter(UnresolvedAttribute.quoted(passes.name()), judged));
  }

  private Seq<NamedExpression> items() {
    return select instanceof Aggregate aggregate
        ? aggregate.aggregateExpressions()
        : ((Project) select).projectList();
  }

  /** Moves the largest parts that the SELECT can compute into it. */
  private Expression overHiddenColumns(Expression part) {
    if (part instanceof WindowExpression window) {
      return new WindowExpression(
          window.windowFunction().mapChildren(this::overHiddenColumns),
          (WindowSpecDefinition) window.windowSpec().mapChildren(this::overHiddenColumns));
    }
    List<Expression> nodes = Scala.nodes(part);
    if (part instanceof SortOrder
        || nodes.stream().anyMatch(node -> node instanceof WindowExpression || isAlias(node))) {
      return part.mapChildren(this::overHiddenColumns);
    }
    if (nodes.stream().noneMatch(this::readsRows)) {
      return part;
    }
    hidden.add(Plans.alias(groupsByAll() ? asAggregate(part) : part, HIDDEN + hidden.size()));
    return UnresolvedAttribute.quoted(hidden.get(hidden.size() - 1).name());
  }

  private boolean groupsByAll() {
    return select instanceof Aggregate aggregate
        && aggregate
            .groupingExpressions()
            .exists(
                key ->
                    key instanceof UnresolvedAttribute word && word.name().equalsIgnoreCase("ALL"));
  }

  /** The same value. GROUP BY ALL would take one with no aggregate in it for a key. */
  private static Expression asAggregate(Expression value) {
    return new If(
        new IsNull(new Count(Scala.seq(List.of(Plans.literal(1)))).toAggregateExpression()),
        value,
        value);
  }

  /** What doesn't must stay in place, as the offset of {@code lag} has to be a constant. */
  private boolean readsRows(Expression node) {
    return node instanceof UnresolvedAttribute
        || node instanceof org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression
        || (node instanceof UnresolvedFunction function
            && function.nameParts().last().matches("(?i)count|sum|grouping_id"))
        || ((node instanceof Exists || node instanceof ScalarSubquery)
            && select instanceof Project);
  }

  private boolean isAlias(Expression node) {
    if (!(node instanceof UnresolvedAttribute attribute)) {
      return false;
    }
    Predicate<String> isName =
        name -> (Boolean) select.conf().resolver().apply(name, attribute.nameParts().head());
    return Scala.list(items()).stream().flatMap(Qualify::aliasesOf).anyMatch(isName)
        && Scala.list(from.output()).stream().map(NamedExpression::name).filter(isName).count() != 1
        && Scala.list(from.output()).stream()
            .noneMatch(
                column ->
                    attribute.nameParts().size() > 1 && column.qualifier().exists(isName::test));
  }

  private static Stream<String> aliasesOf(NamedExpression item) {
    if (item instanceof MultiAlias several) {
      return Scala.list(several.names()).stream();
    }
    return item instanceof Alias alias ? Stream.of(alias.name()) : Stream.empty();
  }
}
