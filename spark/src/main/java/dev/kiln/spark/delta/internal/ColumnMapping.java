package dev.kiln.spark.delta.internal;

import dev.kiln.spark.interop.internal.Scala;
import java.util.Arrays;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.analysis.ResolvedIdentifier;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.TableSpec;
import org.apache.spark.sql.catalyst.plans.logical.V2CreateTablePlan;
import org.apache.spark.sql.delta.sources.DeltaDataSource;
import org.apache.spark.sql.execution.datasources.SaveIntoDataSourceCommand;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;

/**
 * Delta takes a column such as {@code Total (EUR)} only with column mapping, so such a new table
 * gets it.
 */
public final class ColumnMapping {
  private static final String MODE = "delta.columnMapping.mode";
  private static final Pattern NEEDS_MAPPING = Pattern.compile("[ ,;{}()\n\t=]");

  private ColumnMapping() {}

  public static LogicalPlan enableIfNeeded(LogicalPlan plan) {
    if (plan instanceof SaveIntoDataSourceCommand save
        && save.dataSource() instanceof DeltaDataSource
        && save.query().resolved()
        && isNeeded(save.query().schema(), save.options())) {
      return Scala.copyWith(save, save.options(), save.options().updated(MODE, "name"));
    }
    if (plan instanceof V2CreateTablePlan create
        && plan.childrenResolved()
        && create.name() instanceof ResolvedIdentifier name
        && name.catalog().name().equals("spark_catalog")) {
      Object[] parts =
          IntStream.range(0, plan.productArity()).mapToObj(plan::productElement).toArray();
      for (int i = 0; i < parts.length; i++) {
        if (parts[i] instanceof TableSpec spec
            && isDelta(spec)
            && plan.resolved()
            && isNeeded(create.tableSchema(), spec.properties())) {
          parts[i] =
              new TableSpec(
                  spec.properties().updated(MODE, "name"),
                  spec.provider(),
                  spec.options(),
                  spec.location(),
                  spec.comment(),
                  spec.collation(),
                  spec.serde(),
                  spec.external(),
                  spec.constraints());
          return plan.makeCopy(parts);
        }
      }
    }
    return plan;
  }

  private static boolean isDelta(TableSpec spec) {
    return spec.serde().isEmpty()
        && "delta"
            .equalsIgnoreCase(
                spec.provider().getOrElse(() -> SQLConf.get().defaultDataSourceName()));
  }

  private static boolean isNeeded(
      StructType schema, scala.collection.Map<String, String> settings) {
    return Scala.map(settings).keySet().stream().noneMatch(MODE::equalsIgnoreCase)
        && schema.existsRecursively(
            type ->
                type instanceof StructType struct
                    && Arrays.stream(struct.fieldNames()).anyMatch(NEEDS_MAPPING.asPredicate()));
  }
}
