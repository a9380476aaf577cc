package dev.kiln.spark.interop.internal;

import java.util.List;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/**
 * A logical operator, with what a Scala case class would have. Spark copies plans by reflection, so
 * a subclass needs a public constructor that takes the same parts.
 */
public abstract class PlanNode extends LogicalPlan {
  private final List<Object> parts;

  protected PlanNode(Object... parts) {
    this.parts = List.of(parts);
  }

  @Override
  public int productArity() {
    return parts.size();
  }

  @Override
  public Object productElement(int index) {
    return parts.get(index);
  }

  @Override
  public boolean canEqual(Object other) {
    return getClass().isInstance(other);
  }
}
