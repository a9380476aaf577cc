package dev.kiln.display.rows.internal;

import dev.kiln.display.rows.Heading;
import dev.kiln.display.rows.Page;
import dev.kiln.spark.engine.internal.CometQuery;
import dev.kiln.spark.interop.internal.Scala;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.ToPrettyString;
import org.apache.spark.sql.catalyst.plans.logical.Limit;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.classic.ExpressionUtils;
import org.apache.spark.sql.execution.CollectLimitExec;
import org.apache.spark.sql.execution.CommandExecutionMode;
import org.apache.spark.sql.execution.LocalTableScanExec;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * The first rows of a Dataset, with values written as {@code Dataset.show} writes them.
 *
 * <p>Spark plans the query with a limit, so a sort keeps only the top rows. But its own collection
 * counts rows and not bytes, so that last step is done here.
 */
public final class DatasetText {
  private static final Set<String> KEEP_ORDER =
      Set.of(
          "Project",
          "Filter",
          "GlobalLimit",
          "LocalLimit",
          "Offset",
          "SubqueryAlias",
          "View",
          "WithCTE");

  private DatasetText() {}

  public static Page firstRows(Dataset<?> data, Page.Limits limits) {
    RowText formatter =
        new RowText(
            new StructType(
                Arrays.copyOf(
                    data.schema().fields(), Math.min(data.schema().size(), Page.MAX_COLUMNS))),
            new NestedJson(data.sparkSession().conf().get("spark.sql.session.timeZone")));
    var session = (org.apache.spark.sql.classic.SparkSession) data.sparkSession();
    LogicalPlan rows = data.queryExecution().commandExecuted();
    // By attribute, since names may repeat or hold dots, and as one plan, which is analyzed once.
    List<Attribute> columns = Scala.list(rows.output()).stream().limit(Page.MAX_COLUMNS).toList();
    List<NamedExpression> shown = new ArrayList<>();
    for (Attribute column : columns) {
      shown.add(
          new Alias(
              textOf(column),
              "c" + shown.size(),
              NamedExpression.newExprId(),
              Scala.seq(List.of()),
              Option.empty(),
              Scala.seq(List.of())));
    }
    formatter.nestedColumns.forEach(position -> shown.add(columns.get(position)));
    LogicalPlan limited =
        (LogicalPlan)
            Limit.apply(
                new Literal(limits.rows() + 1, DataTypes.IntegerType),
                new Project(Scala.seq(shown), rows));
    QueryExecution query = session.sessionState().executePlan(limited, CommandExecutionMode.ALL());
    return SQLExecution.withNewExecutionId(
        query,
        Option.apply("display"),
        () -> CometQuery.run(query.executedPlan(), plan -> take(plan, formatter, limits)));
  }

  /** Whether the query has an ORDER BY that nothing above it undoes. */
  public static boolean isSorted(Dataset<?> data) {
    return finalSort(data).isPresent();
  }

  /**
   * The positions of the columns that such a query is sorted by, or of all if it is by anything
   * else.
   */
  public static List<Integer> sortColumns(Dataset<?> data) {
    List<Expression> columns = List.copyOf(Scala.list(data.queryExecution().analyzed().output()));
    List<Integer> keys = new ArrayList<>();
    finalSort(data)
        .ifPresent(
            sort ->
                Scala.list(sort.order()).forEach(key -> keys.add(columns.indexOf(key.child()))));
    return keys.contains(-1) ? IntStream.range(0, columns.size()).boxed().toList() : keys;
  }

  private static Optional<Sort> finalSort(Dataset<?> data) {
    LogicalPlan plan = data.queryExecution().analyzed();
    while (KEEP_ORDER.contains(plan.nodeName())) {
      plan = plan.children().last();
    }
    return plan instanceof Sort sort && sort.global() ? Optional.of(sort) : Optional.empty();
  }

  /** A value as a table shows it, or null. */
  public static Column asText(Column value) {
    return ExpressionUtils.column(textOf(ExpressionUtils.expression(value)));
  }

  private static Expression textOf(Expression value) {
    return new If(
        new IsNull(value),
        Literal.create(null, DataTypes.StringType),
        new ToPrettyString(value, Option.empty()));
  }

  private static Page take(SparkPlan plan, RowText formatter, Page.Limits limits) {
    if (plan instanceof AdaptiveSparkPlanExec adaptive) {
      return adaptive.withFinalPlanUpdate(last -> take(last, formatter, limits));
    }
    if (plan instanceof QueryStageExec stage) {
      return take(stage.plan(), formatter, limits);
    }
    if (plan instanceof LocalTableScanExec) {
      return Page.of(Arrays.asList(plan.executeCollect()).iterator(), formatter, limits);
    }
    if (plan instanceof CollectLimitExec limit && limit.offset() == 0) {
      return Page.of(limit.child().execute().toJavaRDD(), formatter, limits, limit.limit());
    }
    return Page.of(plan.execute().toJavaRDD(), formatter, limits, Integer.MAX_VALUE);
  }

  /** Reads a row that has each column's text, and then the nested columns themselves. */
  private static final class RowText implements Page.Formatter<InternalRow> {
    private static final long serialVersionUID = 1L;

    private final StructType schema;
    private final NestedJson json;
    private final List<Heading> headings;
    private final List<Integer> nestedColumns;

    RowText(StructType schema, NestedJson json) {
      this.schema = schema;
      this.json = json;
      headings = Arrays.stream(schema.fields()).map(Heading::of).toList();
      nestedColumns =
          IntStream.range(0, headings.size())
              .filter(i -> headings.get(i).kind() == Heading.Kind.NESTED)
              .boxed()
              .toList();
    }

    @Override
    public Page.TextRow format(InternalRow row) {
      List<@Nullable String> values = new ArrayList<>();
      for (int i = 0; i < headings.size(); i++) {
        values.add(row.isNullAt(i) ? null : row.getUTF8String(i).toString());
      }
      Map<Integer, String> nested = new HashMap<>();
      for (int i = 0; i < nestedColumns.size(); i++) {
        int column = nestedColumns.get(i);
        if (Page.isExpandable(values.get(column))) {
          DataType type = schema.apply(column).dataType();
          nested.put(column, json.of(row.get(headings.size() + i, type), type).toString());
        }
      }
      return new Page.TextRow(headings, values, nested, false);
    }
  }
}
