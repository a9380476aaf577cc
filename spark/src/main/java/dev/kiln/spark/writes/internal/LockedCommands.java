package dev.kiln.spark.writes.internal;

import dev.kiln.home.Unchecked;
import dev.kiln.spark.internal.Scala;
import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import org.apache.spark.sql.execution.command.CreateDataSourceTableAsSelectCommand;
import org.apache.spark.sql.execution.command.DataWritingCommand;
import org.apache.spark.sql.execution.command.DataWritingCommandExec;
import org.apache.spark.sql.execution.command.ExecutedCommandExec;
import org.apache.spark.sql.execution.command.RunnableCommand;
import org.apache.spark.sql.execution.command.SaveAsV1TableCommand;
import org.apache.spark.sql.execution.command.TruncateTableCommand;
import org.apache.spark.sql.execution.datasources.InsertIntoHadoopFsRelationCommand;
import org.apache.spark.sql.hive.execution.InsertIntoHiveTable;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/**
 * Runs each command that writes plain files under its folder's lock, from its first look at the
 * folder to its last word to the catalog. A commit protocol is called too late for that.
 */
final class LockedCommands extends SparkStrategy {
  @Override
  public Seq<SparkPlan> apply(LogicalPlan plan) {
    if (plan instanceof InsertIntoHadoopFsRelationCommand || plan instanceof InsertIntoHiveTable) {
      DataWritingCommand insert = (DataWritingCommand) plan;
      return Scala.seq(
          List.of(
              new WithFolderLock(new DataWritingCommandExec(insert, planLater(insert.query())))));
    }
    boolean changesTable =
        plan instanceof CreateDataSourceTableAsSelectCommand
            || plan instanceof SaveAsV1TableCommand
            || plan instanceof TruncateTableCommand;
    return Scala.seq(
        changesTable
            ? List.of(new WithFolderLock(new ExecutedCommandExec((RunnableCommand) plan)))
            : List.of());
  }

  /** The parent of Spark's own plan for such a command, none of which returns rows. */
  public static final class WithFolderLock extends SparkPlan {
    private static final long serialVersionUID = 1L;

    private final SparkPlan command;
    private boolean done;

    /** Public, because Spark copies plans by reflection. */
    public WithFolderLock(SparkPlan command) {
      this.command = command;
    }

    @Override
    public synchronized InternalRow[] executeCollect() {
      if (!done) {
        FileTableWrites writes = new FileTableWrites(session());
        if (command instanceof DataWritingCommandExec insert) {
          Unchecked.run(() -> writes.insert(insert.cmd(), insert::executeCollect));
        } else {
          Unchecked.run(() -> writes.run(((ExecutedCommandExec) command).cmd()));
        }
        done = true;
      }
      return new InternalRow[0];
    }

    @Override
    public RDD<InternalRow> doExecute() {
      executeCollect();
      return sparkContext().emptyRDD(Scala.tag(InternalRow.class));
    }

    @Override
    public Seq<Attribute> output() {
      return command.output();
    }

    @Override
    public Seq<SparkPlan> children() {
      return Scala.seq(List.of(command));
    }

    @Override
    public SparkPlan withNewChildrenInternal(IndexedSeq<SparkPlan> children) {
      return new WithFolderLock(children.head());
    }

    @Override
    public String nodeName() {
      return "WithFolderLock";
    }

    @Override
    public int productArity() {
      return 1;
    }

    @Override
    public Object productElement(int index) {
      return command;
    }

    @Override
    public boolean canEqual(Object other) {
      return other instanceof WithFolderLock;
    }
  }
}
