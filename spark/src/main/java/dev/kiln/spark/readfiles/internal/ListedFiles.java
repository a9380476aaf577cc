package dev.kiln.spark.readfiles.internal;

import dev.kiln.spark.interop.internal.Scala;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.BasePredicate;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Predicate;
import org.apache.spark.sql.execution.datasources.FileIndex;
import org.apache.spark.sql.execution.datasources.PartitionDirectory;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import scala.collection.immutable.Seq;

/** A {@link Listing} as Spark's planner asks for it. The values of folders are text. */
record ListedFiles(Listing listing, StructType partitionSchema) implements FileIndex {
  /** Spark relies on this to apply the filters on folders. */
  @Override
  public Seq<PartitionDirectory> listFiles(Seq<Expression> onFolders, Seq<Expression> onData) {
    List<String> keys = List.of(partitionSchema.fieldNames());
    List<BasePredicate> tests =
        Scala.list(onFolders).stream()
            .<BasePredicate>map(
                filter ->
                    Predicate.createInterpreted(
                        Scala.changeUp(
                            filter,
                            part ->
                                part instanceof AttributeReference column
                                    ? new BoundReference(
                                        keys.indexOf(column.name()), DataTypes.StringType, true)
                                    : part)))
            .toList();
    Map<InternalRow, List<FileStatus>> folders =
        listing.files().stream()
            .collect(
                Collectors.groupingBy(
                    file ->
                        RowFormat.rowOf(
                            keys.stream()
                                .map(key -> listing.valueOf(file, key))
                                .toArray(String[]::new)),
                    LinkedHashMap::new,
                    Collectors.toList()));
    return Scala.seq(
        folders.entrySet().stream()
            .filter(folder -> tests.stream().allMatch(test -> test.eval(folder.getKey())))
            .map(
                folder ->
                    PartitionDirectory.apply(
                        folder.getKey(), folder.getValue().toArray(FileStatus[]::new)))
            .toList());
  }

  @Override
  public Seq<Path> rootPaths() {
    return Scala.seq(List.of(listing.root()));
  }

  @Override
  public String[] inputFiles() {
    return listing.files().stream()
        .map(file -> file.getPath().toUri().toString())
        .toArray(String[]::new);
  }

  /** The schema belongs to these very files. */
  @Override
  public void refresh() {}

  @Override
  public long sizeInBytes() {
    return listing.bytes();
  }

  @Override
  public String toString() {
    return listing.root().toString();
  }
}
