package dev.kiln.spark.internal;

import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.SparkSessionExtensionsProvider;
import scala.runtime.BoxedUnit;

/** Kiln's additions to Spark's parser and analyzer, named in {@code spark.sql.extensions}. */
public final class KilnExtensions implements SparkSessionExtensionsProvider {
  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    extensions.injectParser((session, parser) -> new RoutineParser(parser));
    // Hint rules are the first that an extension can add, and run before any name is resolved.
    extensions.injectHintResolutionRule(
        session ->
            Scala.rule(
                plan -> {
                  CatalogSettings.refresh(session);
                  DatabricksOptions.refuse(plan);
                  return DeltaShowCreateTable.resolve(
                      session, OlderCheckpoints.keepInUse(session, plan));
                }));
    extensions.injectHintResolutionRule(session -> new SecretSettingsRule(session));
    extensions.injectResolutionRule(session -> Scala.rule(IcebergProvider::dropDeltaDefault));
    extensions.injectCheckRule(
        session ->
            plan -> {
              CatalogSettings.refuseOutdated(plan);
              DatabricksOptions.refuse(plan);
              return BoxedUnit.UNIT;
            });
    extensions.injectOptimizerRule(session -> Scala.rule(ScalaUdfs::dropPlainEncoders));
    extensions.injectPlanNormalizationRule(session -> Scala.rule(FreshListings::refresh));
    return BoxedUnit.UNIT;
  }
}
