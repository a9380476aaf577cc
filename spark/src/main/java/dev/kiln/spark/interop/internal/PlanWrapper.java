package dev.kiln.spark.interop.internal;

import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.execution.SparkPlan;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/** A physical operator around one of Spark's plans, with what a Scala case class would have. */
public abstract class PlanWrapper extends SparkPlan {
  private static final long serialVersionUID = 1L;
  protected final SparkPlan wrapped;

  /** A subclass needs a public constructor like this one, as Spark copies plans by reflection. */
  protected PlanWrapper(SparkPlan wrapped) {
    this.wrapped = wrapped;
  }

  @Override
  public Seq<Attribute> output() {
    return wrapped.output();
  }

  @Override
  public Seq<SparkPlan> children() {
    return Scala.seq(List.of(wrapped));
  }

  @Override
  public SparkPlan withNewChildrenInternal(IndexedSeq<SparkPlan> children) {
    return makeCopy(new Object[] {children.head()});
  }

  @Override
  public String nodeName() {
    return getClass().getSimpleName();
  }

  @Override
  public int productArity() {
    return 1;
  }

  @Override
  public Object productElement(int index) {
    return wrapped;
  }

  @Override
  public boolean canEqual(Object other) {
    return getClass().isInstance(other);
  }
}
