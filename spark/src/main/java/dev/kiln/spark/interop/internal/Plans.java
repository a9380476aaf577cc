package dev.kiln.spark.interop.internal;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.ResolvedTable;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import scala.Option;
import scala.PartialFunction;

/** Small steps with Catalyst's plans, which Scala would write with default arguments. */
public final class Plans {
  private Plans() {}

  public static Expression literal(Object value) {
    return org.apache.spark.sql.catalyst.expressions.Literal$.MODULE$.apply(value);
  }

  public static Alias alias(Expression value, String name) {
    return alias(value, name, NamedExpression.newExprId());
  }

  public static Alias alias(Expression value, String name, ExprId id) {
    return new Alias(value, name, id, Scala.seq(List.of()), Option.empty(), Scala.seq(List.of()));
  }

  public static Dataset<Row> dataset(SparkSession session, LogicalPlan plan) {
    return org.apache.spark.sql.classic.Dataset.ofRows(
        (org.apache.spark.sql.classic.SparkSession) session, plan);
  }

  public static UnresolvedRelation relation(List<String> name) {
    return new UnresolvedRelation(
        Scala.seq(name), org.apache.spark.sql.util.CaseInsensitiveStringMap.empty(), false);
  }

  /** The table that a part of a statement names, if it exists. */
  public static Optional<ResolvedTable> tableOf(SparkSession session, LogicalPlan name) {
    return Optional.of(session.sessionState().analyzer().execute(name))
        .filter(ResolvedTable.class::isInstance)
        .map(ResolvedTable.class::cast);
  }

  /** Leaves a column out of {@code *}, while a query can still name it. */
  public static LogicalPlan hide(LogicalPlan plan, String column) {
    Map<Boolean, List<Attribute>> byHidden =
        Scala.list(plan.output()).stream()
            .collect(Collectors.partitioningBy(each -> each.name().equals(column)));
    Project shown =
        new Project(
            Scala.seq(List.<NamedExpression>copyOf(byHidden.getOrDefault(false, List.of()))), plan);
    shown.setTagValue(Project.hiddenOutputTag(), Scala.seq(byHidden.getOrDefault(true, List.of())));
    return shown;
  }

  /** The files that an operator reads, if it is a scan of files. */
  public static Optional<HadoopFsRelation> filesOf(LogicalPlan node) {
    return node instanceof LogicalRelation table
            && table.relation() instanceof HadoopFsRelation files
        ? Optional.of(files)
        : Optional.empty();
  }

  /** All operators of a plan and of its subqueries. */
  public static List<LogicalPlan> operatorsOf(LogicalPlan plan) {
    return Scala.list(
        plan.collectWithSubqueries(
            PartialFunction.<LogicalPlan, LogicalPlan>fromFunction(node -> node)));
  }
}
