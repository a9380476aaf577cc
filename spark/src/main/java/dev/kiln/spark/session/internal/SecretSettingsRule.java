package dev.kiln.spark.session.internal;

import dev.kiln.home.Redactor;
import dev.kiln.spark.interop.internal.Scala;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.command.SetCommand;

/** Hides the credentials among a session's settings, before a query can show them. */
final class SecretSettingsRule extends Rule<LogicalPlan> {
  private final SparkSession session;
  private Map<String, String> seen = Map.of();

  SecretSettingsRule(SparkSession session) {
    this.session = session;
  }

  @Override
  public synchronized LogicalPlan apply(LogicalPlan plan) {
    Map<String, String> settings = Scala.map(session.conf().getAll());
    if (!settings.equals(seen)) {
      Redactor.PROCESS.addSettings(settings);
      seen = settings;
    }
    if (plan instanceof SetCommand set && set.kv().isDefined() && set.kv().get()._2().isDefined()) {
      Redactor.PROCESS.addSettings(Map.of(set.kv().get()._1(), set.kv().get()._2().get()));
    }
    return plan;
  }
}
