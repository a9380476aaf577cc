package dev.kiln.spark.dialect.internal;

import dev.kiln.spark.interop.internal.PlanNode;
import dev.kiln.spark.interop.internal.Scala;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/** Keeps the operators above it unresolved, until a rule of Kiln's has seen its child resolved. */
public final class Deferred extends PlanNode {
  /** The rule that it waits for. */
  public enum Purpose {
    QUALIFY,
    COMMAND_ROWS
  }

  private final LogicalPlan child;
  private final Purpose purpose;

  public Deferred(LogicalPlan child, Purpose purpose) {
    super(child, purpose);
    this.child = child;
    this.purpose = purpose;
  }

  /** The resolved child, if the plan is one of these and its turn has come. */
  static Optional<LogicalPlan> readyIn(LogicalPlan plan, Purpose purpose) {
    return plan instanceof Deferred deferred
            && deferred.purpose == purpose
            && deferred.child.resolved()
        ? Optional.of(deferred.child)
        : Optional.empty();
  }

  @Override
  public boolean resolved() {
    return false;
  }

  @Override
  public Seq<Attribute> output() {
    return child.output();
  }

  @Override
  public Seq<LogicalPlan> children() {
    return Scala.seq(List.of(child));
  }

  @Override
  public LogicalPlan withNewChildrenInternal(IndexedSeq<LogicalPlan> children) {
    return new Deferred(children.head(), purpose);
  }
}
