package dev.kiln.spark.writes.internal;

import dev.kiln.dbfs.DbfsPaths;
import dev.kiln.home.Unchecked;
import dev.kiln.spark.interop.internal.Scala;
import dev.kiln.spark.writes.Folders;
import dev.kiln.spark.writes.WriteLocks;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileAlreadyExistsException;
import org.apache.hadoop.fs.Path;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.catalyst.catalog.CatalogStorageFormat;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogTablePartition;
import org.apache.spark.sql.catalyst.catalog.CatalogTableType;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalogEventListener;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalogUtils;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalogWithListener;
import scala.Option;
import scala.collection.immutable.Seq;

/**
 * The metastore, with each change that moves or deletes a table's files noted in the {@link
 * Journal}. Hive changes its database and the folder one after the other, and a kill can come
 * between the two.
 */
final class JournaledCatalog extends SingleLookups {
  private final SparkContext context;
  private final Configuration conf;
  private final Journal journal;

  JournaledCatalog(ExternalCatalogWithListener metastore, SparkContext context) {
    super(metastore.unwrapped());
    addListener((ExternalCatalogEventListener) metastore::postToAll);
    this.context = context;
    this.conf = context.hadoopConfiguration();
    this.journal = new Journal(conf, () -> this);
  }

  @Override
  public void renameTable(String database, String from, String to) {
    changeLocked(
        database, from, table -> renaming(table, to), () -> super.renameTable(database, from, to));
  }

  /** Spark's own way hides the rows of a column with capitals, in {@code P=5/p=5}. */
  @Override
  public void renamePartitions(
      String database,
      String name,
      Seq<scala.collection.immutable.Map<String, String>> from,
      Seq<scala.collection.immutable.Map<String, String>> to) {
    Runnable byHive = () -> super.renamePartitions(database, name, from, to);
    Optional<CatalogTable> table = managed(database, name);
    if (table.isEmpty()) {
      byHive.run();
      return;
    }
    underLock(
        new Path(table.get().location()),
        key -> {
          for (int i = 0; i < from.size(); i++) {
            renamePartition(
                key, table.get(), getPartition(database, name, from.apply(i)), to.apply(i));
          }
        },
        byHive);
  }

  private void renamePartition(
      String key,
      CatalogTable table,
      CatalogTablePartition old,
      scala.collection.immutable.Map<String, String> spec)
      throws IOException {
    Path root = new Path(table.location());
    Path source = new Path(old.location());
    // One that was given a location outside the table keeps it.
    Path target =
        source.toString().startsWith(root + "/")
            ? ExternalCatalogUtils.generatePartitionPath(spec, table.partitionColumnNames(), root)
            : source;
    if (getPartitionOption(table.database(), table.identifier().table(), spec).isDefined()
        || (!target.equals(source) && !Folders.entriesOf(target, conf).isEmpty())) {
      throw new FileAlreadyExistsException(
          "The partition can't be renamed, because " + target + " exists.");
    }
    CatalogStorageFormat storage =
        Scala.copyWith(old.storage(), old.storage().locationUri(), Option.apply(target.toUri()));
    CatalogTablePartition renamed =
        old.copy(
            spec, storage, old.parameters(), old.createTime(), old.lastAccessTime(), old.stats());
    Step rest = new Step.ReplacePartition(partitionOf(table, old.spec()), partitionOf(table, spec));
    journal.coverAndRepair(
        key,
        List.of(rest),
        () -> {
          createPartitions(
              table.database(), table.identifier().table(), Scala.seq(List.of(renamed)), false);
          Unchecked.run(() -> rest.run(conf, () -> this));
        });
  }

  @Override
  public void dropTable(String database, String name, boolean ifExists, boolean purge) {
    changeLocked(
        database,
        name,
        table -> List.of(removalOf(table)),
        () -> super.dropTable(database, name, ifExists, purge));
  }

  @Override
  public void dropPartitions(
      String database,
      String name,
      Seq<scala.collection.immutable.Map<String, String>> specs,
      boolean ifExists,
      boolean purge,
      boolean retainData) {
    Runnable drop = () -> super.dropPartitions(database, name, specs, ifExists, purge, retainData);
    if (retainData) {
      drop.run();
      return;
    }
    change(
        database,
        name,
        table ->
            Scala.list(specs).stream()
                .flatMap(
                    spec -> Scala.list(listPartitions(database, name, Option.apply(spec))).stream())
                .<Step>map(
                    partition ->
                        new Step.RemoveUnlessListed(
                            partitionOf(table, partition.spec()),
                            new Path(partition.location()).toString()))
                .toList(),
        drop);
  }

  @Override
  public void dropDatabase(String database, boolean ifExists, boolean cascade) {
    Runnable drop = () -> super.dropDatabase(database, ifExists, cascade);
    if (!databaseExists(database)) {
      drop.run();
      return;
    }
    Path folder = new Path(getDatabase(database).locationUri());
    underLock(
        folder,
        key -> {
          List<Step> steps = new ArrayList<>();
          Scala.list(listTables(database))
              .forEach(
                  name ->
                      managed(database, name)
                          .map(JournaledCatalog::removalOf)
                          .ifPresent(steps::add));
          steps.add(
              new Step.RemoveUnlessListed(CatalogEntry.ofTable(database, ""), folder.toString()));
          journal.coverAndRepair(key, steps, drop);
        },
        drop);
  }

  @Override
  public void loadTable(
      String database, String name, String source, boolean replaces, boolean keepsSource) {
    load(
        getTable(database, name),
        source,
        Map.of(),
        replaces,
        keepsSource,
        () -> super.loadTable(database, name, source, replaces, keepsSource));
  }

  @Override
  public void loadPartition(
      String database,
      String name,
      String source,
      scala.collection.immutable.Map<String, String> spec,
      boolean replaces,
      boolean inherits,
      boolean keepsSource) {
    load(
        getTable(database, name),
        source,
        Scala.map(spec),
        replaces,
        keepsSource,
        () -> super.loadPartition(database, name, source, spec, replaces, inherits, keepsSource));
  }

  @Override
  public void loadDynamicPartitions(
      String database,
      String name,
      String source,
      scala.collection.immutable.Map<String, String> spec,
      boolean replaces,
      int dynamicColumns) {
    load(
        getTable(database, name),
        source,
        Scala.map(spec),
        replaces,
        false,
        () -> super.loadDynamicPartitions(database, name, source, spec, replaces, dynamicColumns));
  }

  private void load(
      CatalogTable table,
      String source,
      Map<String, String> partition,
      boolean replaces,
      boolean keepsSource,
      Runnable load) {
    underLock(
        new Path(table.location()),
        key ->
            journal.coverOnlyAKill(
                key,
                new HiveLoad(table, partition, replaces, keepsSource, this, conf)
                    .stepsFrom(new Path(source)),
                load),
        load);
  }

  private interface Planner {
    List<Step> stepsFor(CatalogTable table) throws IOException;
  }

  private interface Locked {
    void run(String key) throws IOException;
  }

  /** Only a managed table's files follow its entry in the catalog. */
  private void change(String database, String name, Planner planner, Runnable change) {
    Optional<CatalogTable> table = managed(database, name);
    if (table.isEmpty()) {
      change.run();
    } else {
      underLock(
          new Path(table.get().location()),
          key -> journal.coverAndRepair(key, planner.stepsFor(table.get()), change),
          change);
    }
  }

  /**
   * The same where {@link LockedCommands} has taken the lock. Spark's session catalog is locked
   * during these calls, and a writer that has the folder may be waiting for that.
   */
  private void changeLocked(String database, String name, Planner planner, Runnable change) {
    Optional<CatalogTable> table =
        managed(database, name).filter(each -> !isLeftToServer(new Path(each.location()), conf));
    if (table.isEmpty()) {
      change.run();
    } else {
      Unchecked.run(
          () ->
              journal.coverAndRepair(
                  WriteLocks.keyOf(new Path(table.get().location()), conf),
                  planner.stepsFor(table.get()),
                  change));
    }
  }

  /**
   * A metastore server may keep tables in a store that only it can reach, and does that work
   * itself.
   */
  static boolean isLeftToServer(Path folder, Configuration conf) {
    return !conf.getTrimmed("hive.metastore.uris", "").isEmpty()
        && !folder.toUri().getScheme().matches("dbfs|file");
  }

  private void underLock(Path folder, Locked work, Runnable byServer) {
    if (isLeftToServer(folder, conf)) {
      byServer.run();
      return;
    }
    Unchecked.run(
        () -> {
          try (FolderLock lock = FolderLock.acquire(folder, context, conf, journal)) {
            work.run(lock.key());
          }
        });
  }

  private List<Step> renaming(CatalogTable table, String name) throws IOException {
    Path target = DbfsPaths.child(new Path(getDatabase(table.database()).locationUri()), name);
    // Such a rename fails, and what is in its way must not be taken for the table's own.
    if (target.getFileSystem(conf).exists(target) || tableExists(table.database(), name)) {
      return List.of();
    }
    return List.of(
        new Step.SettleRename(
            CatalogEntry.of(table),
            new Path(table.location()).toString(),
            CatalogEntry.ofTable(table.database(), name),
            target.toString()));
  }

  private Optional<CatalogTable> managed(String database, String name) {
    return tableExists(database, name)
        ? Optional.of(getTable(database, name))
            .filter(table -> table.tableType().equals(CatalogTableType.MANAGED()))
        : Optional.empty();
  }

  private static Step removalOf(CatalogTable table) {
    return new Step.RemoveUnlessListed(
        CatalogEntry.of(table), new Path(table.location()).toString());
  }

  private static CatalogEntry partitionOf(
      CatalogTable table, scala.collection.immutable.Map<String, String> spec) {
    return new CatalogEntry(
        table.database(), table.identifier().table(), new HashMap<>(Scala.map(spec)));
  }
}
