package dev.kiln.spark.internal;

import dev.kiln.spark.rows.Page;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.ToPrettyString;
import org.apache.spark.sql.classic.ExpressionUtils;
import org.apache.spark.sql.execution.CollectLimitExec;
import org.apache.spark.sql.execution.LocalTableScanExec;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.functions;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * The first rows of a Dataset, with values written as {@code Dataset.show} writes them.
 *
 * <p>Spark plans the query with a limit, so a sort keeps only the top rows. But its own collection
 * counts rows and not bytes, so that last step is done here.
 */
public final class DatasetText {
  private DatasetText() {}

  public static Page firstRows(Dataset<?> data, Page.Limits limits) {
    List<String> names = List.of(data.columns());
    // By position, since names may repeat or hold dots.
    String[] positions =
        IntStream.range(0, names.size()).mapToObj(i -> "c" + i).toArray(String[]::new);
    Column[] texts =
        Arrays.stream(positions)
            .map(functions::col)
            .map(DatasetText::asText)
            .toArray(Column[]::new);
    QueryExecution query =
        data.toDF(positions).select(texts).limit(limits.rows() + 1).queryExecution();
    return SQLExecution.withNewExecutionId(
        query,
        Option.apply("display"),
        () ->
            query.executedPlan() instanceof AdaptiveSparkPlanExec adaptive
                ? adaptive.withFinalPlanUpdate(plan -> take(plan, names, limits))
                : take(query.executedPlan(), names, limits));
  }

  private static Column asText(Column value) {
    Column text =
        ExpressionUtils.column(
            new ToPrettyString(ExpressionUtils.expression(value), Option.empty()));
    return functions.when(value.isNotNull(), text);
  }

  private static Page take(SparkPlan plan, List<String> names, Page.Limits limits) {
    Page.Formatter<InternalRow> formatter = row -> new Page.TextRow(names, valuesOf(row));
    if (plan instanceof QueryStageExec stage) {
      return take(stage.plan(), names, limits);
    }
    if (plan instanceof LocalTableScanExec) {
      return Page.of(Arrays.asList(plan.executeCollect()).iterator(), formatter, limits);
    }
    if (plan instanceof CollectLimitExec limit && limit.offset() == 0) {
      return Page.of(limit.child().execute().toJavaRDD(), formatter, limits, limit.limit());
    }
    return Page.of(plan.execute().toJavaRDD(), formatter, limits, Integer.MAX_VALUE);
  }

  private static List<@Nullable String> valuesOf(InternalRow row) {
    List<@Nullable String> values = new ArrayList<>();
    for (int i = 0; i < row.numFields(); i++) {
      values.add(row.isNullAt(i) ? null : row.getUTF8String(i).toString());
    }
    return values;
  }
}
