package dev.kiln.spark.writes.internal;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.kiln.dbfs.DbfsPaths;
import dev.kiln.dbfs.FileOperations;
import dev.kiln.spark.interop.internal.Scala;
import dev.kiln.spark.log.Notices;
import dev.kiln.spark.writes.Folders;
import java.io.IOException;
import java.net.URI;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.catalog.CatalogStorageFormat;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogTablePartition;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalog;
import scala.Option;

/**
 * One thing that a {@link Journal} entry has left to do. Running it twice is the same as once. The
 * names of these records and their components are stored in homes, and so must stay readable.
 */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "step")
sealed interface Step {
  /** The catalog is asked for only by steps that need it, since that starts the metastore. */
  void run(Configuration conf, Supplier<ExternalCatalog> catalog) throws IOException;

  record Remove(String path) implements Step {
    @Override
    public void run(Configuration conf, Supplier<ExternalCatalog> catalog) throws IOException {
      Folders.remove(new Path(path), conf);
    }
  }

  record RemoveIfEmpty(String folder) implements Step {
    @Override
    public void run(Configuration conf, Supplier<ExternalCatalog> catalog) throws IOException {
      Path path = new Path(folder);
      if (Folders.entriesOf(path, conf).isEmpty()) {
        path.getFileSystem(conf).delete(path, false);
      }
    }
  }

  record MakeFolder(String folder) implements Step {
    @Override
    public void run(Configuration conf, Supplier<ExternalCatalog> catalog) throws IOException {
      new Path(folder).getFileSystem(conf).mkdirs(new Path(folder));
    }
  }

  record Move(String from, String to) implements Step {
    @Override
    public void run(Configuration conf, Supplier<ExternalCatalog> catalog) throws IOException {
      Folders.move(new Path(from), new Path(to), conf);
    }
  }

  record Copy(String from, String to) implements Step {
    @Override
    public void run(Configuration conf, Supplier<ExternalCatalog> catalog) throws IOException {
      new FileOperations(conf).copy(new Path(from), new Path(to), false, progress -> {});
    }
  }

  /** Removes the folder of what the catalog no longer has, or never came to have. */
  record RemoveUnlessListed(CatalogEntry entry, String folder) implements Step {
    @Override
    public void run(Configuration conf, Supplier<ExternalCatalog> catalog) throws IOException {
      if (entry.locationIn(catalog.get()).isEmpty()) {
        Folders.remove(new Path(folder), conf);
      }
    }
  }

  /** Brings a table's files together under whichever of its two names the catalog has. */
  record SettleRename(CatalogEntry from, String fromFolder, CatalogEntry to, String toFolder)
      implements Step {
    @Override
    public void run(Configuration conf, Supplier<ExternalCatalog> catalog) throws IOException {
      Optional<Path> old = from.locationIn(catalog.get());
      Optional<Path> renamed = to.locationIn(catalog.get());
      // With both, the new name is another table's.
      if (old.isPresent() != renamed.isPresent()) {
        Folders.move(
            new Path(old.isPresent() ? toFolder : fromFolder),
            old.or(() -> renamed).orElseThrow(),
            conf);
      }
    }
  }

  /** Delta takes no lock, and may be making a table of the same name in that folder. */
  record RemoveUnfinishedTable(CatalogEntry table, String folder) implements Step {
    @Override
    public void run(Configuration conf, Supplier<ExternalCatalog> catalog) throws IOException {
      if (Folders.entriesOf(new Path(folder), conf).stream()
          .noneMatch(entry -> entry.getPath().getName().equals("_delta_log"))) {
        new RemoveUnlessListed(table, folder).run(conf, catalog);
      }
    }
  }

  /** Lists partitions in the catalog, without which readers would pass over their files. */
  record AddPartitions(CatalogEntry table, List<String> folders) implements Step {
    @Override
    public void run(Configuration conf, Supplier<ExternalCatalog> catalog) {
      try {
        addAll(catalog.get());
      } catch (Exception refused) {
        // A value that the metastore will never take must not keep the others out, or the table
        // locked.
        for (String folder : folders) {
          try {
            new AddPartitions(table, List.of(folder)).addAll(catalog.get());
          } catch (Exception e) {
            // This fails too if the metastore is merely down, and then the step is run again later.
            catalog.get().getTable(table.database(), table.table());
            Notices.LOG.warn(
                "The metastore refuses the partition {} of {}.", folder, table.table(), e);
          }
        }
      }
    }

    void addAll(ExternalCatalog metastore) {
      if (!metastore.tableExists(table.database(), table.table())) {
        return;
      }
      Set<String> known =
          new HashSet<>(
              Scala.list(
                  metastore.listPartitionNames(table.database(), table.table(), Option.empty())));
      CatalogTable described = metastore.getTable(table.database(), table.table());
      List<CatalogTablePartition> added =
          folders.stream()
              .filter(folder -> !known.contains(folder))
              .map(folder -> partitionIn(folder, described))
              .toList();
      if (!added.isEmpty()) {
        metastore.createPartitions(table.database(), table.table(), Scala.seq(added), true);
      }
    }

    private static CatalogTablePartition partitionIn(String folder, CatalogTable table) {
      CatalogStorageFormat format = table.storage();
      Option<URI> location =
          Option.apply(DbfsPaths.child(new Path(table.location()), folder).toUri());
      return new CatalogTablePartition(
          Scala.map(CatalogEntry.ofPartitionIn(folder, table).partition()),
          Scala.copyWith(format, format.locationUri(), location),
          Scala.map(Map.<String, String>of()),
          System.currentTimeMillis(),
          -1,
          Option.empty());
    }
  }

  /** The same for a new table, all of whose folders are its partitions. */
  record AddAllPartitions(CatalogEntry table) implements Step {
    @Override
    public void run(Configuration conf, Supplier<ExternalCatalog> catalog) throws IOException {
      Optional<Path> location = table.locationIn(catalog.get());
      if (location.isPresent()) {
        List<String> folders =
            Folders.dataFilesIn(location.get(), conf).stream()
                .map(Folders::folderOf)
                .distinct()
                .toList();
        new AddPartitions(table, folders).run(conf, catalog);
      }
    }
  }

  /**
   * Once the catalog has a partition's new name, gives that the files, and forgets the old name.
   */
  record ReplacePartition(CatalogEntry old, CatalogEntry renamed) implements Step {
    @Override
    public void run(Configuration conf, Supplier<ExternalCatalog> catalog) throws IOException {
      Optional<Path> from = old.locationIn(catalog.get());
      Optional<Path> to = renamed.locationIn(catalog.get());
      if (from.isPresent() && to.isPresent()) {
        Folders.move(from.get(), to.get(), conf);
        catalog
            .get()
            .dropPartitions(
                old.database(),
                old.table(),
                Scala.seq(List.of(Scala.map(old.partition()))),
                true,
                false,
                true);
      }
    }
  }

  record DropTable(CatalogEntry table) implements Step {
    @Override
    public void run(Configuration conf, Supplier<ExternalCatalog> catalog) {
      if (catalog.get().tableExists(table.database(), table.table())) {
        catalog.get().dropTable(table.database(), table.table(), true, false);
      }
    }
  }

  /** Gives a finished table the name of the one that it replaces. */
  record ReplaceTable(CatalogEntry table, String replacement) implements Step {
    @Override
    public void run(Configuration conf, Supplier<ExternalCatalog> catalog) {
      if (catalog.get().tableExists(table.database(), replacement)) {
        new DropTable(table).run(conf, catalog);
        catalog.get().renameTable(table.database(), replacement, table.table());
      }
    }
  }
}
