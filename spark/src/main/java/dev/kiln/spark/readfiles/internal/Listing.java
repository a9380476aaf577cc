package dev.kiln.spark.readfiles.internal;

import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import dev.kiln.dbfs.DbfsPaths;
import dev.kiln.dbfs.FileOperations;
import dev.kiln.spark.sheets.FilePart;
import dev.kiln.spark.sheets.ReadOptions;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.GlobFilter;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalogUtils;
import org.jspecify.annotations.Nullable;

/**
 * The files that a path stands for. Spark's own listing passes over a name such as {@code
 * _data.csv}.
 *
 * @param folderValues for each file, the values of the {@code key=value} folders below the path
 */
record Listing(Path root, List<FileStatus> files, Map<Path, Map<String, String>> folderValues) {
  /** Ends the name of a folder's column where the files have one of that name. */
  static final String SHADOWED = " (of the folder)";

  /** What programs leave beside data: markers, checksums, locks and descriptions. */
  private static final Pattern NO_DATA =
      Pattern.compile(
          "(?is)\\..*|~\\$.*|readme(\\.(md|txt))?|thumbs\\.db|desktop\\.ini|.*\\._copying_");

  static Listing of(SparkSession session, FileOperations store, Path root, ReadOptions options)
      throws IOException {
    Listing listing = new Listing(root, new ArrayList<>(), new HashMap<>());
    List<Path> matches = store.expand(root);
    boolean isLiteral = matches.equals(List.of(root));
    int depth =
        isLiteral
            ? root.depth()
            : (int)
                Splitter.on('/')
                    .omitEmptyStrings()
                    .splitToStream(root.toUri().getPath())
                    .takeWhile(name -> !name.matches("(?s).*[*?\\[{].*"))
                    .count();
    for (Path match : matches) {
      FileStatus status =
          store
              .status(match)
              .orElseThrow(
                  () ->
                      new FileNotFoundException(
                          match
                              + " does not exist."
                              + DbfsPaths.localAlternative(match.toUri().getPath())
                                  .map(hint -> " " + hint)
                                  .orElse("")));
      if (isLiteral || isData(status)) {
        listing.add(session, store, status);
      }
    }
    GlobFilter wanted = new GlobFilter(options.get("pathGlobFilter").orElse("*"));
    listing.files.removeIf(file -> file.getLen() == 0 || !wanted.accept(file.getPath()));
    listing.files.forEach(
        file ->
            listing.folderValues.put(file.getPath(), valuesOf(file.getPath().getParent(), depth)));
    return listing;
  }

  List<FilePart> parts() {
    return files.stream()
        .map(file -> FilePart.whole(file.getPath().toString(), file.getLen()))
        .toList();
  }

  long bytes() {
    return files.stream().mapToLong(FileStatus::getLen).sum();
  }

  Listing first(int count) {
    return new Listing(root, files.subList(0, Math.min(count, files.size())), folderValues);
  }

  /** The keys of the folders, outermost first, each with all its values. */
  Map<String, Set<String>> folderColumns() {
    Map<String, Set<String>> columns = new LinkedHashMap<>();
    files.forEach(
        file ->
            valuesOf(file)
                .forEach(
                    (key, value) ->
                        columns.computeIfAbsent(key, unused -> new HashSet<>()).add(value)));
    return columns;
  }

  @Nullable String valueOf(FileStatus file, String column) {
    return Strings.emptyToNull(valuesOf(file).get(column.replace(SHADOWED, "")));
  }

  private Map<String, String> valuesOf(FileStatus file) {
    return folderValues.getOrDefault(file.getPath(), Map.of());
  }

  private void add(SparkSession session, FileOperations store, FileStatus entry)
      throws IOException {
    if (entry.isFile()) {
      files.add(entry);
      return;
    }
    List<FileStatus> entries = store.list(entry.getPath());
    TableFolders.refuse(store, entry.getPath(), entries, root);
    int before = files.size();
    for (FileStatus child : entries) {
      if (isData(child)) {
        add(session, store, child);
      }
    }
    // A stream's output also holds the files of batches that failed.
    if (entries.stream().anyMatch(child -> child.getPath().getName().equals("_spark_metadata"))) {
      Set<Path> committed =
          Arrays.stream(
                  session
                      .read()
                      .format("binaryFile")
                      .option("__globPaths__", false)
                      .load(entry.getPath().toString())
                      .inputFiles())
              .map(uri -> new Path(URI.create(uri)))
              .collect(Collectors.toSet());
      files.subList(before, files.size()).removeIf(file -> !committed.contains(file.getPath()));
    }
  }

  private static boolean isData(FileStatus entry) {
    String name = entry.getPath().getName();
    return !NO_DATA.matcher(name).matches()
        && (!name.startsWith("_")
            || (entry.isFile() ? Formats.byName(name).isPresent() : name.contains("=")));
  }

  /** A missing value is empty. */
  private static Map<String, String> valuesOf(Path folder, int rootDepth) {
    if (folder.depth() <= rootDepth) {
      return new LinkedHashMap<>();
    }
    Map<String, String> values = valuesOf(folder.getParent(), rootDepth);
    String[] pair = folder.getName().split("=", 2);
    if (pair.length == 2 && !pair[0].isEmpty()) {
      values.put(
          ExternalCatalogUtils.unescapePathName(pair[0]),
          pair[1].equals(ExternalCatalogUtils.DEFAULT_PARTITION_NAME())
              ? ""
              : ExternalCatalogUtils.unescapePathName(pair[1]));
    }
    return values;
  }
}
