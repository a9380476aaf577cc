package dev.kiln.spark.writes.internal;

import dev.kiln.home.Unchecked;
import dev.kiln.spark.interop.internal.PlanWrapper;
import dev.kiln.spark.interop.internal.Scala;
import java.io.IOException;
import java.util.Optional;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.connector.catalog.CatalogV2Util;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.execution.ColumnarRule;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.command.AlterTableRenameCommand;
import org.apache.spark.sql.execution.command.CreateDataSourceTableAsSelectCommand;
import org.apache.spark.sql.execution.command.DataWritingCommandExec;
import org.apache.spark.sql.execution.command.DropTableCommand;
import org.apache.spark.sql.execution.command.ExecutedCommandExec;
import org.apache.spark.sql.execution.command.RunnableCommand;
import org.apache.spark.sql.execution.command.SaveAsV1TableCommand;
import org.apache.spark.sql.execution.command.TruncateTableCommand;
import org.apache.spark.sql.execution.datasources.InsertIntoHadoopFsRelationCommand;
import org.apache.spark.sql.execution.datasources.v2.DropTableExec;
import org.apache.spark.sql.execution.datasources.v2.RenameTableExec;
import org.apache.spark.sql.hive.execution.InsertIntoHiveTable;
import scala.Option;

/**
 * Runs each command that changes plain files under its folder's lock, from its first look at the
 * folder to its last word to the catalog. A commit protocol is called too late for that.
 *
 * <p>It is a columnar rule because only those see the root of the final plan. So the lock is
 * awaited on the caller's thread, which an interrupt reaches, and before Spark's catalog takes its
 * own lock.
 */
final class LockedCommands extends ColumnarRule {
  @Override
  public Rule<SparkPlan> postColumnarTransitions() {
    return new Rule<>() {
      @Override
      public SparkPlan apply(SparkPlan plan) {
        return workFor(plan).isPresent() ? new WithFolderLock(plan) : plan;
      }
    };
  }

  private interface Work {
    void run(FileTableWrites writes) throws IOException;
  }

  private static Optional<Work> workFor(SparkPlan root) {
    SparkPlan plan = root instanceof AdaptiveSparkPlanExec adaptive ? adaptive.inputPlan() : root;
    Runnable plain = root::executeCollect;
    if (plan instanceof DataWritingCommandExec write
        && (write.cmd() instanceof InsertIntoHadoopFsRelationCommand
            || write.cmd() instanceof InsertIntoHiveTable)) {
      return Optional.of(writes -> writes.insert(write.cmd(), plain));
    }
    if (plan instanceof DropTableExec drop
        && CatalogV2Util.isSessionCatalog(drop.catalog())
        && drop.ident().namespace().length == 1) {
      return Optional.of(writes -> writes.drop(nameOf(drop.ident()), plain));
    }
    if (plan instanceof RenameTableExec rename
        && CatalogV2Util.isSessionCatalog(rename.catalog())
        && rename.oldIdent().namespace().length == 1) {
      return Optional.of(
          writes -> writes.rename(nameOf(rename.oldIdent()), rename.newIdent().name(), plain));
    }
    return plan instanceof ExecutedCommandExec executed
        ? workFor(executed.cmd(), plain)
        : Optional.empty();
  }

  private static Optional<Work> workFor(RunnableCommand command, Runnable plain) {
    if (command instanceof CreateDataSourceTableAsSelectCommand create) {
      return Optional.of(writes -> writes.create(create));
    }
    if (command instanceof SaveAsV1TableCommand save) {
      return Optional.of(writes -> writes.save(save.tableDesc().identifier(), plain));
    }
    if (command instanceof TruncateTableCommand truncate) {
      return Optional.of(writes -> writes.truncate(truncate, plain));
    }
    if (command instanceof DropTableCommand drop && !drop.isView()) {
      return Optional.of(writes -> writes.drop(drop.tableName(), plain));
    }
    if (command instanceof AlterTableRenameCommand rename && !rename.isView()) {
      return Optional.of(
          writes -> writes.rename(rename.oldName(), rename.newName().table(), plain));
    }
    return Optional.empty();
  }

  private static TableIdentifier nameOf(Identifier table) {
    return new TableIdentifier(table.name(), Option.apply(table.namespace()[0]));
  }

  /** The parent of Spark's own plan for such a command, none of which returns rows. */
  public static final class WithFolderLock extends PlanWrapper {
    private static final long serialVersionUID = 1L;
    private boolean done;

    public WithFolderLock(SparkPlan command) {
      super(command);
    }

    @Override
    public synchronized InternalRow[] executeCollect() {
      if (!done) {
        Unchecked.run(() -> workFor(wrapped).orElseThrow().run(new FileTableWrites(session())));
        done = true;
      }
      return new InternalRow[0];
    }

    @Override
    public RDD<InternalRow> doExecute() {
      executeCollect();
      return sparkContext().emptyRDD(Scala.tag(InternalRow.class));
    }
  }
}
