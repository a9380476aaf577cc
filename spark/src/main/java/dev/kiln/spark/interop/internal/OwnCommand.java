package dev.kiln.spark.interop.internal;

import java.util.List;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Statistics;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.execution.command.RunnableCommand;
import org.apache.spark.sql.types.DataTypes;
import scala.Enumeration;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/** A statement that Kiln carries out itself, once, when Spark runs the plan. */
public final class OwnCommand extends PlanNode implements RunnableCommand {
  /** Does the work, and returns the rows of the result. */
  public interface Work {
    List<Row> run(SparkSession session);
  }

  private final String name;
  private final Seq<Attribute> output;
  private final Work work;

  public OwnCommand(String name, Seq<Attribute> output, Work work) {
    super(name, output, work);
    this.name = name;
    this.output = output;
    this.work = work;
  }

  /** A command whose result has these columns of whole numbers. */
  public static OwnCommand counting(String name, List<String> columns, Work work) {
    return new OwnCommand(
        name,
        Scala.seq(
            columns.stream()
                .<Attribute>map(
                    column ->
                        DataTypeUtils.toAttribute(
                            DataTypes.createStructField(column, DataTypes.LongType, true)))
                .toList()),
        work);
  }

  @Override
  public Seq<Row> run(SparkSession session) {
    return Scala.seq(work.run(session));
  }

  @Override
  public String nodeName() {
    return name;
  }

  @Override
  public Seq<Attribute> output() {
    return output;
  }

  @Override
  public Seq<LogicalPlan> children() {
    return Scala.seq(List.of());
  }

  @Override
  public LogicalPlan withNewChildrenInternal(IndexedSeq<LogicalPlan> none) {
    return this;
  }

  @Override
  public org.apache.spark.sql.catalyst.expressions.AttributeSet producedAttributes() {
    return outputSet();
  }

  @Override
  public Statistics stats() {
    return RunnableCommand.super.stats();
  }

  @Override
  public Seq<Enumeration.Value> nodePatterns() {
    return Scala.seq(List.of(TreePattern.COMMAND()));
  }

  /** How Scala would set {@link #nodePatterns}. */
  @Override
  public void org$apache$spark$sql$catalyst$plans$logical$Command$_setter_$nodePatterns_$eq(
      Seq<Enumeration.Value> unused) {}
}
