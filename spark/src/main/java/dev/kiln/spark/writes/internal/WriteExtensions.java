package dev.kiln.spark.writes.internal;

import dev.kiln.spark.interop.internal.Scala;
import java.util.Map;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.SparkSessionExtensionsProvider;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalogWithListener;
import org.apache.spark.sql.internal.SharedState;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.runtime.BoxedUnit;

/** Fits the {@link Journal} and the folders' locks into a session. */
public final class WriteExtensions implements SparkSessionExtensionsProvider {
  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    // Hint rules run before any table is looked up or any folder is listed.
    extensions.injectHintResolutionRule(
        session ->
            Scala.rule(
                plan -> {
                  Journal.recover(session);
                  return plan;
                }));
    extensions.injectColumnar(session -> new LockedCommands());
    return BoxedUnit.UNIT;
  }

  /** Makes the context's default session, on a {@link JournaledCatalog}. */
  public static SparkSession createSession(SparkContext context) {
    // The builder is what loads the extensions. Its own session is never used. The general
    // builder would find this one through Scala's reflection, which takes a second to start.
    var built = org.apache.spark.sql.classic.SparkSession.builder().getOrCreate();
    var none = Scala.map(Map.<String, String>of());
    SharedState state =
        new SharedState(context, none) {
          private @Nullable ExternalCatalogWithListener journaled;

          @Override
          public synchronized ExternalCatalogWithListener externalCatalog() {
            if (journaled == null) {
              journaled = new JournaledCatalog(super.externalCatalog(), context);
            }
            return journaled;
          }
        };
    SparkSession session =
        new org.apache.spark.sql.classic.SparkSession(
            context, Option.apply(state), Option.empty(), built.extensions(), none, none);
    SparkSession.setDefaultSession(session);
    SparkSession.setActiveSession(session);
    return session;
  }
}
