package dev.kiln.spark.readfiles.internal;

import dev.kiln.dbfs.DbfsPaths;
import dev.kiln.dbfs.FileOperations;
import dev.kiln.spark.catalog.HomeIcebergCatalog;
import dev.kiln.spark.sql.internal.SqlText;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * The folders of Delta and Iceberg tables, which also hold the files of rows that are long deleted.
 */
final class TableFolders {
  private TableFolders() {}

  /** The format of the table in a folder, if there is one. */
  static Optional<String> formatOf(FileOperations store, Path folder) throws IOException {
    if (store.status(folder).filter(FileStatus::isDirectory).isEmpty()) {
      return Optional.empty();
    }
    return store.status(DbfsPaths.child(folder, "_delta_log")).isPresent()
        ? Optional.of("delta")
        : newestMetadata(store, folder).map(file -> "iceberg");
  }

  static Dataset<Row> read(SparkSession session, FileOperations store, Path folder, String format)
      throws IOException {
    if (format.equals("delta")
        || store.status(DbfsPaths.child(folder, "metadata/version-hint.text")).isPresent()) {
      return session.read().format(format).load(folder.toString());
    }
    // Only its catalog knows for sure which commit was the last to succeed.
    if (folder.depth() > 2
        && folder.getParent().getParent().toString().equals(HomeIcebergCatalog.WAREHOUSE)) {
      String name =
          "iceberg."
              + SqlText.quoteName(folder.getParent().getName())
              + "."
              + SqlText.quoteName(folder.getName());
      if (session.catalog().tableExists(name)) {
        return session.table(name);
      }
    }
    return session
        .read()
        .format(format)
        .load(newestMetadata(store, folder).orElseThrow().getPath().toString());
  }

  /** Fails if a folder that is met on the way down is a table's. */
  static void refuse(FileOperations store, Path folder, List<FileStatus> entries, Path root)
      throws IOException {
    if (entries.stream().anyMatch(entry -> entry.getPath().getName().matches("_delta_log|metadata"))
        && formatOf(store, folder).isPresent()) {
      throw new IllegalArgumentException(
          root + " holds the table in " + folder + ". Read that folder by itself.");
    }
  }

  /** Fails if a folder or pattern lies within a table's folder. */
  static void refuseWithin(FileOperations store, Path path) throws IOException {
    for (Path folder = path.getParent(); folder != null; folder = folder.getParent()) {
      if (formatOf(store, folder).isPresent()) {
        throw new IllegalArgumentException(
            path
                + " is part of the table in "
                + folder
                + ", and may hold deleted rows. Read that folder, with WHERE.");
      }
      if (!folder.getName().matches("(?s).*[=*].*|data")) {
        return;
      }
    }
  }

  private static Optional<FileStatus> newestMetadata(FileOperations store, Path folder)
      throws IOException {
    Path metadata = DbfsPaths.child(folder, "metadata");
    return store.status(metadata).isEmpty()
        ? Optional.empty()
        : store.list(metadata).stream()
            .filter(file -> file.getPath().getName().matches("v?\\d{1,9}\\b.*\\.metadata\\.json"))
            .max(
                Comparator.comparing(
                        (FileStatus file) ->
                            Integer.parseInt(
                                file.getPath().getName().replaceFirst("v?(\\d+).*", "$1")))
                    .thenComparing(FileStatus::getModificationTime));
  }
}
