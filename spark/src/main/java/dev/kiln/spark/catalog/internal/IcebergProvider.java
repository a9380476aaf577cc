package dev.kiln.spark.catalog.internal;

import dev.kiln.spark.interop.internal.Scala;
import java.util.stream.IntStream;
import org.apache.iceberg.spark.SparkCatalog;
import org.apache.spark.sql.catalyst.analysis.ResolvedIdentifier;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.TableSpec;
import org.apache.spark.sql.catalyst.plans.logical.V2CreateTablePlan;
import scala.Option;

/** {@code saveAsTable} names the default format, Delta, which an Iceberg catalog would refuse. */
public final class IcebergProvider {
  private IcebergProvider() {}

  public static LogicalPlan dropDeltaDefault(LogicalPlan plan) {
    if (!(plan instanceof V2CreateTablePlan create
        && create.name() instanceof ResolvedIdentifier name
        && name.catalog() instanceof SparkCatalog
        && !plan.origin().sqlText().exists(sql -> sql.matches("(?is).*\\busing\\s+delta\\b.*")))) {
      return plan;
    }
    Object[] parts =
        IntStream.range(0, plan.productArity()).mapToObj(plan::productElement).toArray();
    for (int i = 0; i < parts.length; i++) {
      if (parts[i] instanceof TableSpec spec && spec.provider().contains("delta")) {
        parts[i] = Scala.copyWith(spec, spec.provider(), Option.apply("iceberg"));
        return plan.makeCopy(parts);
      }
    }
    return plan;
  }
}
