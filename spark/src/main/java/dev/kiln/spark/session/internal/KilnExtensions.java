package dev.kiln.spark.session.internal;

import dev.kiln.spark.catalog.internal.CatalogSettings;
import dev.kiln.spark.catalog.internal.DeltaShowCreateTable;
import dev.kiln.spark.catalog.internal.FreshListings;
import dev.kiln.spark.catalog.internal.IcebergProvider;
import dev.kiln.spark.delta.internal.DeltaScans;
import dev.kiln.spark.dialect.internal.DatabricksExtensions;
import dev.kiln.spark.engine.internal.EngineChoice;
import dev.kiln.spark.interop.internal.Scala;
import dev.kiln.spark.options.internal.DatabricksOptions;
import dev.kiln.spark.sql.internal.RoutineParser;
import dev.kiln.spark.streams.internal.OlderCheckpoints;
import dev.kiln.spark.udfs.internal.BoundUdfs;
import dev.kiln.spark.udfs.internal.ScalaUdfs;
import dev.kiln.spark.udfs.internal.StructArguments;
import dev.kiln.spark.writes.internal.WriteExtensions;
import java.util.List;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.SparkSessionExtensionsProvider;
import scala.runtime.BoxedUnit;

/** Kiln's additions to Spark's parser and analyzer, named in {@code spark.sql.extensions}. */
public final class KilnExtensions implements SparkSessionExtensionsProvider {
  /**
   * All extensions of a session, Delta's and Iceberg's among them, in the order in which they
   * apply.
   */
  public static final List<String> ALL =
      List.of(
          DatabricksExtensions.class.getName(),
          DeltaScans.class.getName(),
          "io.delta.sql.DeltaSparkSessionExtension",
          "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
          KilnExtensions.class.getName(),
          WriteExtensions.class.getName());

  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    MllibFunctions.registerLazily();
    extensions.injectParser((session, parser) -> new RoutineParser(parser));
    // Hint rules are the first that an extension can add, and run before any name is resolved.
    extensions.injectHintResolutionRule(
        session ->
            Scala.rule(
                plan -> {
                  CatalogSettings.refresh(session);
                  BoundUdfs.prepare(session, plan);
                  DatabricksOptions.refuse(plan);
                  return DeltaShowCreateTable.resolve(
                      session, OlderCheckpoints.keepInUse(session, plan));
                }));
    extensions.injectHintResolutionRule(session -> new SecretSettingsRule(session));
    extensions.injectResolutionRule(session -> Scala.rule(IcebergProvider::dropDeltaDefault));
    extensions.injectResolutionRule(session -> Scala.rule(StructArguments::matchByName));
    extensions.injectCheckRule(
        session ->
            plan -> {
              CatalogSettings.refuseOutdated(plan);
              DatabricksOptions.refuse(plan);
              return BoxedUnit.UNIT;
            });
    extensions.injectOptimizerRule(session -> Scala.rule(ScalaUdfs::dropPlainEncoders));
    extensions.injectPlanNormalizationRule(session -> Scala.rule(FreshListings::refresh));
    extensions.injectColumnar(session -> new EngineChoice());
    return BoxedUnit.UNIT;
  }
}
