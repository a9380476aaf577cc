package dev.kiln.spark.delta.internal;

import dev.kiln.home.Unchecked;
import dev.kiln.spark.interop.internal.OwnCommand;
import dev.kiln.spark.interop.internal.Plans;
import dev.kiln.spark.interop.internal.Scala;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogTableType;
import org.apache.spark.sql.catalyst.plans.logical.CloneTableStatement;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.delta.DeltaOperations;
import org.apache.spark.sql.delta.DomainMetadataUtils;
import org.apache.spark.sql.delta.OptimisticTransaction;
import org.apache.spark.sql.delta.actions.Action;
import org.apache.spark.sql.delta.actions.AddFile;
import org.apache.spark.sql.delta.actions.FileAction;
import org.apache.spark.sql.delta.actions.Metadata;
import org.apache.spark.sql.delta.commands.CloneSource;
import org.apache.spark.sql.delta.commands.CloneTableCommand;
import org.apache.spark.sql.delta.commands.CloneTableCommand$;
import org.apache.spark.sql.delta.commands.CreateDeltaTableCommand;
import scala.Option;

/**
 * {@code DEEP CLONE}. Delta's analysis of a shallow clone finds the source and the target. In place
 * of references to the source's files, this writes the rows, so deletion vectors need no care.
 */
public final class DeepClone {
  private final CloneTableCommand shallow;
  private final Dataset<Row> rows;

  private DeepClone(CloneTableCommand shallow, Dataset<Row> rows) {
    this.shallow = shallow;
    this.rows = rows;
  }

  public static LogicalPlan of(CloneTableStatement statement) {
    return new OwnCommand(
        "DEEP CLONE", CloneTableCommand$.MODULE$.output(), session -> run(session, statement));
  }

  private static List<Row> run(SparkSession session, CloneTableStatement statement) {
    Dataset<Row> named = Plans.dataset(session, statement.source());
    LogicalPlan plan = session.sessionState().analyzer().execute(statement);
    if (!(plan instanceof CreateDeltaTableCommand create)) {
      // Either there is nothing to do, or this throws the reason.
      session.sessionState().analyzer().checkAnalysis(plan);
      return List.of();
    }
    if (create.existingTableOpt().isDefined() && !statement.isReplaceCommand()) {
      // It does nothing, or fails with Delta's error.
      return Scala.list(create.run(session));
    }
    CloneTableCommand shallow = (CloneTableCommand) create.query().get();
    CloneSource source = shallow.sourceTable();
    // At the version whose schema is cloned, whatever is written meanwhile.
    Dataset<Row> rows =
        source.snapshot().isEmpty()
            ? named
            : session
                .read()
                .format("delta")
                .option("versionAsOf", source.snapshot().get().version())
                .load(source.dataPath().toString());
    CatalogTable table = create.getCatalogTableWithLocation(session);
    DeltaLog log = DeltaLog.forTable(session, new org.apache.hadoop.fs.Path(table.location()));
    boolean mayReplace =
        statement.isReplaceCommand()
            && (create.existingTableOpt().isDefined()
                || table.tableType().equals(CatalogTableType.EXTERNAL()));
    boolean wasEmpty = !Unchecked.get(() -> hasFiles(log));
    if (!mayReplace && !wasEmpty) {
      if (statement.ifNotExists() && create.tableByPath() && log.tableExists()) {
        return List.of();
      }
      throw new IllegalArgumentException("The clone's folder " + log.dataPath() + " is not empty.");
    }
    Row counts;
    try {
      counts =
          log.withNewTransaction(
              create.existingTableOpt(), Option.empty(), new DeepClone(shallow, rows)::commit);
    } catch (Exception e) {
      // Or they would be in the way of the next try. A table that another kernel has made stays.
      if (wasEmpty && log.update(false, Option.empty(), Option.empty()).version() < 0) {
        Unchecked.run(
            () ->
                log.dataPath()
                    .getFileSystem(log.newDeltaHadoopConf())
                    .delete(log.dataPath(), true));
      }
      throw e;
    }
    session.catalog().refreshByPath(log.dataPath().toString());
    create.updateCatalog(
        session, table, log.unsafeVolatileSnapshot(), create.query(), false, Option.empty());
    return List.of(counts);
  }

  private static boolean hasFiles(DeltaLog log) throws IOException {
    var files = log.dataPath().getFileSystem(log.newDeltaHadoopConf());
    return files.exists(log.dataPath()) && files.listFiles(log.dataPath(), true).hasNext();
  }

  private Row commit(OptimisticTransaction transaction) {
    CloneSource source = shallow.sourceTable();
    transaction.deltaLog().createLogDirectoriesIfNotExists();
    List<AddFile> replaced =
        transaction.readVersion() < 0 ? List.of() : Scala.list(transaction.filterFiles());
    transaction.updateMetadata(
        metadataFor(
            transaction.readVersion() < 0
                ? UUID.randomUUID().toString()
                : transaction.metadata().id()),
        true);
    transaction.updateProtocol(transaction.protocol().merge(Scala.seq(List.of(source.protocol()))));
    List<FileAction> written =
        rows.schema().isEmpty() ? List.of() : Scala.list(transaction.writeFiles(rows));

    List<Action> actions = new ArrayList<>(written);
    replaced.forEach(file -> actions.add(file.remove()));
    if (source.snapshot().isDefined()) {
      actions.addAll(
          Scala.list(
              DomainMetadataUtils.handleDomainMetadataForCloneTable(
                  source.snapshot().get(), transaction.snapshot())));
    }
    // As Delta's own clone, since the usual commit takes the new schema for a change to the old
    // one.
    var none = Scala.map(Map.<String, String>of());
    transaction.commitLarge(
        rows.sparkSession(),
        Scala.seq(actions).iterator(),
        Option.apply(transaction.protocol()),
        new DeltaOperations.Clone(
            source.name(), source.snapshot().isEmpty() ? -1 : source.snapshot().get().version()),
        none,
        none);
    return RowFactory.create(
        source.sizeInBytes(),
        source.numOfFiles(),
        (long) replaced.size(),
        (long) written.size(),
        replaced.stream().mapToLong(AddFile::size).sum(),
        written.stream().mapToLong(FileAction::getFileSize).sum());
  }

  private Metadata metadataFor(String id) {
    Metadata source = shallow.sourceTable().metadata();
    Map<String, String> properties = new HashMap<>(Scala.map(source.configuration()));
    properties.putAll(
        Scala.map(
            org.apache.spark.sql.delta.DeltaConfigs.validateConfigurations(
                shallow.tablePropertyOverrides())));
    return new Metadata(
        id,
        null,
        source.description(),
        source.format(),
        source.schemaString(),
        source.partitionColumns(),
        Scala.map(properties),
        Option.apply(System.currentTimeMillis()));
  }
}
