package dev.kiln.spark.writes.internal;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.kiln.dbfs.DbfsPaths;
import dev.kiln.spark.interop.internal.Scala;
import dev.kiln.spark.writes.Folders;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalog;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalogUtils;

/**
 * How Hive moves finished files into one of its tables, for {@code INSERT} and {@code LOAD DATA},
 * as steps that can take over from it at any point.
 *
 * @param partition the values that were named; those that the files' folders give are empty
 */
record HiveLoad(
    CatalogTable table,
    Map<String, String> partition,
    boolean replaces,
    boolean keepsSource,
    ExternalCatalog catalog,
    Configuration conf) {
  List<Step> stepsFrom(Path source) throws IOException {
    Map<String, List<Path>> filesByPartition = filesByPartition(source);
    List<Step> steps = new ArrayList<>();
    for (Map.Entry<String, List<Path>> files : filesByPartition.entrySet()) {
      Path folder = folderOf(files.getKey());
      Set<String> old = new TreeSet<>(Folders.dataFilesIn(folder, conf));
      for (Path file : files.getValue()) {
        Path target = DbfsPaths.child(folder, file.getName());
        // Where a name is taken, Hive makes one up. And it leaves a file that is there already.
        if (old.remove(file.getName()) && (!replaces || file.equals(target))) {
          return List.of();
        }
        steps.add(
            keepsSource
                ? new Step.Copy(file.toString(), target.toString())
                : new Step.Move(file.toString(), target.toString()));
      }
      if (replaces) {
        old.forEach(file -> steps.add(new Step.Remove(DbfsPaths.child(folder, file).toString())));
      }
    }
    if (!partition.isEmpty()) {
      steps.add(
          new Step.AddPartitions(CatalogEntry.of(table), List.copyOf(filesByPartition.keySet())));
    }
    return steps;
  }

  private Map<String, List<Path>> filesByPartition(Path source) throws IOException {
    Map<String, String> values = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    values.putAll(partition);
    List<String> named = new ArrayList<>();
    for (String column : Scala.list(table.partitionColumnNames())) {
      String value = values.get(column);
      if (value == null || !value.isEmpty()) {
        named.add(
            ExternalCatalogUtils.getPartitionPathString(column.toLowerCase(Locale.ROOT), value));
      }
    }
    boolean isDynamic = named.size() < partition.size();
    Map<String, List<Path>> files = new TreeMap<>();
    if (!isDynamic) {
      files.put(String.join("/", named), new ArrayList<>());
    }
    for (FileStatus match :
        requireNonNullElse(source.getFileSystem(conf).globStatus(source), new FileStatus[0])) {
      for (String file :
          match.isFile() ? List.of("") : Folders.dataFilesIn(match.getPath(), conf)) {
        String folder =
            Stream.concat(
                    named.stream(), isDynamic ? Stream.of(Folders.folderOf(file)) : Stream.empty())
                .collect(joining("/"));
        files
            .computeIfAbsent(folder, unused -> new ArrayList<>())
            .add(file.isEmpty() ? match.getPath() : DbfsPaths.child(match.getPath(), file));
      }
    }
    return files;
  }

  private Path folderOf(String partitionPath) {
    Path root = new Path(table.location());
    if (partitionPath.isEmpty()) {
      return root;
    }
    return CatalogEntry.ofPartitionIn(partitionPath, table)
        .locationIn(catalog)
        .orElse(DbfsPaths.child(root, partitionPath));
  }
}
