package dev.kiln.spark.writes.internal;

import dev.kiln.home.Tokens;
import dev.kiln.spark.interop.internal.Scala;
import dev.kiln.spark.writes.Folders;
import dev.kiln.spark.writes.WriteLocks;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogTablePartition;
import org.apache.spark.sql.catalyst.catalog.CatalogTableType;
import org.apache.spark.sql.catalyst.catalog.SessionCatalog;
import org.apache.spark.sql.execution.command.CreateDataSourceTableAsSelectCommand;
import org.apache.spark.sql.execution.command.DataWritingCommand;
import org.apache.spark.sql.execution.command.TruncateTableCommand;
import org.apache.spark.sql.execution.datasources.InsertIntoHadoopFsRelationCommand;
import org.apache.spark.sql.hive.execution.InsertIntoHiveTable;
import scala.jdk.javaapi.OptionConverters;

/** What {@link LockedCommands} does around each of Spark's commands on plain files. */
final class FileTableWrites {
  private final SparkSession session;
  private final SessionCatalog catalog;
  private final Configuration conf;

  FileTableWrites(SparkSession session) {
    this.session = session;
    this.conf = session.sessionState().newHadoopConf();
    this.catalog = session.sessionState().catalog();
  }

  void insert(DataWritingCommand command, Runnable write) throws IOException {
    Optional<CatalogTable> table;
    Path folder;
    Map<String, String> options = Map.of();
    if (command instanceof InsertIntoHadoopFsRelationCommand files) {
      table = OptionConverters.toJava(files.catalogTable());
      folder = files.outputPath();
      options = Scala.map(files.options());
    } else {
      table = Optional.of(((InsertIntoHiveTable) command).table());
      folder = new Path(table.get().location());
    }
    SparkContext context = session.sparkContext();
    String outer = context.getLocalProperty(StagedCommit.PARTITIONED_TABLE);
    try (FolderLock unused =
        lock(
            folder,
            options.isEmpty()
                ? conf
                : session.sessionState().newHadoopConfWithOptions(Scala.map(options)))) {
      table.ifPresent(this::requireUnchanged);
      context.setLocalProperty(
          StagedCommit.PARTITIONED_TABLE,
          table
              .filter(
                  each ->
                      command instanceof InsertIntoHadoopFsRelationCommand
                          && each.tracksPartitionsInCatalog()
                          && each.partitionColumnNames().nonEmpty())
              .map(each -> each.database() + "." + each.identifier().table())
              .orElse(null));
      write.run();
    } finally {
      context.setLocalProperty(StagedCommit.PARTITIONED_TABLE, outer);
    }
  }

  void truncate(TruncateTableCommand command, Runnable truncate) throws IOException {
    CatalogTable table = metadataOf(command.tableName());
    try (FolderLock lock = lock(new Path(table.location()), conf)) {
      Journal.of(session, conf).coverOnlyAKill(lock.key(), emptying(table, command), truncate);
    }
  }

  /** A write that can't be finished is no reason to keep a table, and must not return after it. */
  void drop(TableIdentifier name, Runnable drop) throws IOException {
    Optional<Path> folder = managedFolderOf(name);
    if (folder.isEmpty()) {
      drop.run();
      return;
    }
    String key = WriteLocks.keyOf(folder.get(), conf);
    Journal journal = Journal.of(session, conf);
    Set<String> unfinished = new HashSet<>();
    try (FolderLock unused =
        FolderLock.acquire(
            key,
            session.sparkContext(),
            conf,
            () -> unfinished.addAll(journal.tryToRecoverFolder(key)))) {
      drop.run();
      journal.giveUp(unfinished);
    }
  }

  void rename(TableIdentifier from, String to, Runnable rename) throws IOException {
    Optional<Path> source = managedFolderOf(from);
    if (source.isEmpty()) {
      rename.run();
      return;
    }
    Path target =
        new Path(
            catalog.defaultTablePath(
                new TableIdentifier(to, catalog.qualifyIdentifier(from).database())));
    // In one order for all, or two renames could wait for each other.
    boolean sourceFirst =
        WriteLocks.keyOf(source.get(), conf).compareTo(WriteLocks.keyOf(target, conf)) < 0;
    try (FolderLock unusedFirst = lock(sourceFirst ? source.get() : target, conf);
        FolderLock unusedSecond = lock(sourceFirst ? target : source.get(), conf)) {
      rename.run();
    }
  }

  /** Whether the table exists is asked under the lock of its name, wherever its files are. */
  void save(TableIdentifier name, Runnable save) throws IOException {
    try (FolderLock unused = lock(new Path(catalog.defaultTablePath(name)), conf)) {
      save.run();
    }
  }

  void create(CreateDataSourceTableAsSelectCommand command) throws IOException {
    TableIdentifier name = catalog.qualifyIdentifier(command.table().identifier());
    try (FolderLock lock = lock(new Path(catalog.defaultTablePath(name)), conf)) {
      create(command, name, lock.key());
    }
  }

  private Optional<Path> managedFolderOf(TableIdentifier name) {
    return catalog.isTempView(name) || !catalog.tableExists(name)
        ? Optional.empty()
        : Optional.of(metadataOf(name))
            .filter(FileTableWrites::isManaged)
            .map(table -> new Path(table.location()))
            .filter(folder -> !JournaledCatalog.isLeftToServer(folder, conf));
  }

  private void create(
      CreateDataSourceTableAsSelectCommand command, TableIdentifier name, String key)
      throws IOException {
    CatalogEntry entry = CatalogEntry.ofTable(name.database().get(), name.table());
    Path folder = new Path(catalog.defaultTablePath(name));
    boolean exists = catalog.tableExists(name);
    if (exists
        && command.mode() == SaveMode.Overwrite
        && canSwap(metadataOf(name), command.table(), folder)) {
      replace(command, name, key);
      return;
    }
    List<Step> repairs = new ArrayList<>();
    if (!exists && isManaged(command.table()) && Folders.entriesOf(folder, conf).isEmpty()) {
      repairs.add(new Step.RemoveUnfinishedTable(entry, folder.toString()));
    }
    if (!exists && command.table().partitionColumnNames().nonEmpty()) {
      repairs.add(new Step.AddAllPartitions(entry));
    }
    Journal.of(session, conf).coverAndRepair(key, repairs, () -> command.run(session));
  }

  /** Spark would drop the old table before it writes the new one. Here that comes last. */
  private void replace(
      CreateDataSourceTableAsSelectCommand command, TableIdentifier name, String key)
      throws IOException {
    String database = name.database().get();
    TableIdentifier interim =
        name.copy("kiln_replacement_" + Tokens.create(), name.database(), name.catalog());
    try (Journal.Entry change = Journal.of(session, conf).begin(key)) {
      // The catalog has the interim table only once all its files are there.
      change.plan(
          List.of(
              List.of(
                  new Step.ReplaceTable(
                      CatalogEntry.ofTable(database, name.table()), interim.table()))));
      try {
        CatalogTable table = Scala.copyWith(command.table(), command.table().identifier(), interim);
        create(command.copy(table, command.mode(), command.query(), command.outputColumnNames()));
      } catch (Throwable failure) {
        change.plan(
            List.of(List.of(new Step.DropTable(CatalogEntry.ofTable(database, interim.table())))));
        change.finishAfter(failure);
        throw failure;
      }
      change.finish();
    }
    session.catalog().refreshByPath(new Path(metadataOf(name).location()).toString());
  }

  /**
   * Otherwise dropping the old table could delete the new files, or its folder could be in the way.
   */
  private static boolean canSwap(CatalogTable old, CatalogTable next, Path defaultFolder) {
    return isManaged(next)
        ? isManaged(old) && new Path(old.location()).equals(defaultFolder)
        : old.tableType().equals(CatalogTableType.EXTERNAL());
  }

  private List<Step> emptying(CatalogTable table, TruncateTableCommand command) {
    if (!isManaged(table)
        || (table.partitionColumnNames().isEmpty() && command.partitionSpec().isDefined())) {
      return List.of();
    }
    var spec =
        command
            .partitionSpec()
            .map(
                given ->
                    org.apache.spark.sql.util.PartitioningUtils.normalizePartitionSpec(
                        given,
                        table.partitionSchema(),
                        table.qualifiedName(),
                        session.sessionState().conf().resolver()));
    Stream<URI> folders =
        table.partitionColumnNames().isEmpty()
            ? Stream.of(table.location())
            : Scala.list(catalog.listPartitions(table.identifier(), spec)).stream()
                .map(CatalogTablePartition::location);
    return folders
        .map(folder -> new Path(folder).toString())
        .flatMap(folder -> Stream.<Step>of(new Step.Remove(folder), new Step.MakeFolder(folder)))
        .toList();
  }

  /**
   * The rows would go to a folder that is no table's, or in a form that the new table can't read.
   */
  private void requireUnchanged(CatalogTable planned) {
    if (!catalog.tableExists(planned.identifier())
        || !layoutOf(metadataOf(planned.identifier())).equals(layoutOf(planned))) {
      throw new IllegalStateException(
          "The table "
              + planned.qualifiedName()
              + " was renamed, dropped or replaced while this write waited for it. Nothing was written.");
    }
  }

  private static List<Object> layoutOf(CatalogTable table) {
    return List.of(
        table.storage().locationUri(),
        table.partitionColumnNames(),
        table.dataSchema().catalogString(),
        table.provider());
  }

  private FolderLock lock(Path folder, Configuration conf) throws IOException {
    return FolderLock.acquire(folder, session.sparkContext(), conf, Journal.of(session, conf));
  }

  private static boolean isManaged(CatalogTable table) {
    return table.tableType().equals(CatalogTableType.MANAGED());
  }

  private CatalogTable metadataOf(TableIdentifier name) {
    try {
      return catalog.getTableMetadata(name);
    } catch (AnalysisException e) {
      throw ExceptionUtils.asRuntimeException(e);
    }
  }
}
