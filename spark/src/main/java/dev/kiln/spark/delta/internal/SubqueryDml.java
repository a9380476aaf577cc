package dev.kiln.spark.delta.internal;

import dev.kiln.spark.interop.internal.Plans;
import dev.kiln.spark.interop.internal.Scala;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.CreateNamedStruct;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.StructsToJson;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.plans.logical.Assignment;
import org.apache.spark.sql.catalyst.plans.logical.DeleteAction;
import org.apache.spark.sql.catalyst.plans.logical.DeltaDelete;
import org.apache.spark.sql.catalyst.plans.logical.DeltaUpdateTable;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MergeAction;
import org.apache.spark.sql.catalyst.plans.logical.MergeIntoTable;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.UpdateAction;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.VariantType;
import scala.Option;

/**
 * An UPDATE or DELETE with subqueries, which Delta refuses, as a MERGE. Its source is a plain query
 * with the same WHERE, so that NULL and duplicates mean what they do in any query. A row's fate
 * depends only on the columns that the statement reads, and it is matched by those.
 */
public final class SubqueryDml {
  private static final String EXACT_TIME = "yyyy-MM-dd HH:mm:ss.SSSSSS";

  private final SparkSession session;
  private final LogicalPlan target;
  private final Expression condition;

  private SubqueryDml(SparkSession session, LogicalPlan target, Option<Expression> condition) {
    this.session = session;
    this.target = target;
    this.condition = condition.getOrElse(Literal::TrueLiteral);
  }

  public static LogicalPlan resolve(SparkSession session, LogicalPlan plan) {
    if (!(plan instanceof DeltaDelete || plan instanceof DeltaUpdateTable)
        || !plan.resolved()
        || !plan.expressions().exists(SubqueryExpression::hasSubquery)) {
      return plan;
    }
    if (plan instanceof DeltaUpdateTable update) {
      return new SubqueryDml(session, update.child(), update.condition())
          .merge(Scala.list(update.updateColumns()), Scala.list(update.updateExpressions()));
    }
    DeltaDelete delete = (DeltaDelete) plan;
    return new SubqueryDml(session, delete.child(), delete.condition()).merge(List.of(), List.of());
  }

  /** With no columns to set, it deletes. */
  private LogicalPlan merge(List<Expression> columns, List<Expression> values) {
    List<Expression> queried = values.stream().filter(SubqueryExpression::hasSubquery).toList();
    List<Expression> keys = keysFor(Stream.concat(Stream.of(condition), queried.stream()).toList());
    LogicalPlan source = sourceOf(keys, queried);
    Iterator<Attribute> fromSource = Scala.list(source.output()).iterator();

    // The plain parts of the condition let Delta skip files.
    List<Expression> matches =
        new ArrayList<>(
            conjuncts(condition).filter(part -> !SubqueryExpression.hasSubquery(part)).toList());
    keys.forEach(key -> matches.add(new EqualNullSafe(key, fromSource.next())));
    List<Assignment> assignments = new ArrayList<>();
    for (int i = 0; i < columns.size(); i++) {
      assignments.add(
          new Assignment(
              columns.get(i), queried.contains(values.get(i)) ? fromSource.next() : values.get(i)));
    }
    MergeAction action =
        columns.isEmpty()
            ? new DeleteAction(Option.empty())
            : new UpdateAction(Option.empty(), Scala.seq(assignments), false);
    var none = Scala.seq(List.<MergeAction>of());
    LogicalPlan merge =
        session
            .sessionState()
            .analyzer()
            .execute(
                new MergeIntoTable(
                    target,
                    source,
                    matches.stream().reduce(And::new).orElseThrow(),
                    Scala.seq(List.of(action)),
                    none,
                    none,
                    false));
    return merge.output().isEmpty()
        ? merge
        : new Project(Scala.seq(List.of(merge.output().head())), merge);
  }

  private List<Expression> keysFor(List<Expression> readers) {
    if (!readers.stream().allMatch(Expression::deterministic)) {
      throw new UnsupportedOperationException(
          "A random value can't stand beside a subquery in UPDATE or DELETE. Store the chosen rows in a table first.");
    }
    if (target.output().exists(column -> column.metadata().contains("__metadata_col"))) {
      throw new UnsupportedOperationException(
          "_metadata can't stand beside a subquery in UPDATE or DELETE. Choose the rows by their own columns.");
    }
    List<Expression> keys =
        Scala.list(target.output()).stream()
            .filter(
                column -> readers.stream().anyMatch(reader -> reader.references().contains(column)))
            .map(SubqueryDml::exactly)
            .toList();
    return keys.isEmpty() ? List.of(Literal.TrueLiteral()) : keys;
  }

  /** One row for each combination of keys that meets the condition, with the queried values. */
  private LogicalPlan sourceOf(List<Expression> keys, List<Expression> queried) {
    List<NamedExpression> columns = new ArrayList<>();
    Stream.concat(keys.stream(), queried.stream())
        .forEach(value -> columns.add(Plans.alias(value, "kiln_source_" + columns.size())));
    return Plans.dataset(session, new Project(Scala.seq(columns), new Filter(condition, target)))
        .dropDuplicates(
            columns.stream().limit(keys.size()).map(NamedExpression::name).toArray(String[]::new))
        .queryExecution()
        .analyzed();
  }

  /**
   * Some types have no equality, and others take different values as equal, such as 0.0 and -0.0.
   */
  private static Expression exactly(Attribute column) {
    boolean isLoose =
        column
            .dataType()
            .existsRecursively(
                type ->
                    type instanceof MapType
                        || type instanceof VariantType
                        || type instanceof DoubleType
                        || type instanceof FloatType
                        || (type instanceof StringType text && !text.isUTF8BinaryCollation()));
    return isLoose
        ? new StructsToJson(
            Scala.map(
                Map.of(
                    "timestampFormat",
                    EXACT_TIME,
                    "timestampNTZFormat",
                    EXACT_TIME,
                    "timeZone",
                    "UTC")),
            new CreateNamedStruct(Scala.seq(List.of(Plans.literal("v"), column))),
            Option.apply("UTC"))
        : column;
  }

  private static Stream<Expression> conjuncts(Expression condition) {
    return condition instanceof And both
        ? Stream.concat(conjuncts(both.left()), conjuncts(both.right()))
        : Stream.of(condition);
  }
}
