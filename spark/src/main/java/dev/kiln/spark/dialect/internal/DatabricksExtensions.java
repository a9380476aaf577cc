package dev.kiln.spark.dialect.internal;

import dev.kiln.spark.delta.internal.ColumnMapping;
import dev.kiln.spark.delta.internal.DeltaStatistics;
import dev.kiln.spark.delta.internal.SubqueryDml;
import dev.kiln.spark.ingest.internal.CloudFiles;
import dev.kiln.spark.interop.internal.Scala;
import dev.kiln.spark.readfiles.internal.ReadFiles;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.SparkSessionExtensionsProvider;
import scala.PartialFunction;
import scala.runtime.BoxedUnit;

/**
 * Databricks' SQL. It comes before Delta's extension, whose parser then passes statements to it.
 */
public final class DatabricksExtensions implements SparkSessionExtensionsProvider {
  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    SmallFunctions.register();
    ReadFiles.register();
    extensions.injectParser((session, sparks) -> new DatabricksParser(session));
    extensions.injectHintResolutionRule(
        session ->
            Scala.rule(
                plan ->
                    DeltaStatistics.resolve(
                        session,
                        InformationalKeys.resolve(session, VersionSuffix.resolve(session, plan)))));
    extensions.injectResolutionRule(
        session ->
            Scala.rule(
                plan ->
                    plan.resolveOperatorsUp(
                        PartialFunction.fromFunction(
                            node ->
                                ColumnMapping.enableIfNeeded(
                                    Qualify.resolve(CommandRows.resolve(session, node)))))));
    extensions.injectPostHocResolutionRule(
        session ->
            Scala.rule(plan -> CloudFiles.finishLoading(SubqueryDml.resolve(session, plan))));
    return BoxedUnit.UNIT;
  }
}
