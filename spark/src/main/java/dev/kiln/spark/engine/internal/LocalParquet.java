package dev.kiln.spark.engine.internal;

import dev.kiln.dbfs.DbfsFileSystem;
import dev.kiln.home.Unchecked;
import dev.kiln.spark.interop.internal.Scala;
import java.io.IOException;
import java.net.URI;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.LocalInputFile;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.delta.DeltaParquetFileFormat;
import org.apache.spark.sql.delta.stats.PreparedDeltaFileIndex;
import org.apache.spark.sql.execution.datasources.DataSourceUtils;
import org.apache.spark.sql.execution.datasources.FileIndex;
import org.apache.spark.sql.execution.datasources.FileStatusWithMetadata;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.PartitionDirectory;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.execution.datasources.parquet.ParquetOptions;
import org.apache.spark.sql.internal.LegacyBehaviorPolicy;
import org.apache.spark.sql.types.StructType;
import scala.Option;
import scala.collection.immutable.Seq;

/** A table's Parquet files under their names on the local disk, which is how Comet reads them. */
final class LocalParquet implements FileIndex {
  private final HadoopFsRelation table;
  private final Configuration hadoop;
  private final boolean readsTimes;

  /** Comet lists the files anew for each stage. */
  private final Map<Path, FileStatusWithMetadata> localFiles = new ConcurrentHashMap<>();

  private LocalParquet(HadoopFsRelation table, boolean readsTimes) {
    this.table = table;
    this.readsTimes = readsTimes;
    hadoop = table.sparkSession().sparkContext().hadoopConfiguration();
  }

  static boolean canRead(HadoopFsRelation table) {
    boolean plainFormat =
        table.fileFormat() instanceof DeltaParquetFileFormat delta
            // Deletion vectors, column mapping and every other reader feature need a later version.
            ? delta.protocol().minReaderVersion() == 1
                && !delta.isCDCRead()
                && table.location() instanceof PreparedDeltaFileIndex
            : table.fileFormat().getClass() == ParquetFileFormat.class;
    LocalParquet files = new LocalParquet(table, false);
    return plainFormat
        && table.bucketSpec().isEmpty()
        && Arrays.stream(table.schema().fields())
            .allMatch(column -> column.getExistenceDefaultValue().isEmpty())
        && Scala.list(table.location().rootPaths()).stream()
            .allMatch(root -> files.onDisk(root).isPresent());
  }

  /**
   * The same table as plain Parquet. Takes whether the query reads any of its dates or timestamps.
   */
  static HadoopFsRelation of(HadoopFsRelation table, boolean readsTimes) {
    return new HadoopFsRelation(
        new LocalParquet(table, readsTimes),
        table.partitionSchema(),
        table.dataSchema(),
        Option.empty(),
        new ParquetFileFormat(),
        table.options(),
        table.sparkSession());
  }

  @Override
  public Seq<PartitionDirectory> listFiles(
      Seq<Expression> partitionFilters, Seq<Expression> dataFilters) {
    return Scala.seq(
        Scala.list(table.location().listFiles(partitionFilters, dataFilters)).stream()
            .map(
                partition ->
                    new PartitionDirectory(
                        partition.values(),
                        Scala.seq(
                            Scala.list(partition.files()).stream()
                                .map(
                                    file ->
                                        localFiles.computeIfAbsent(
                                            file.getPath(), path -> local(file)))
                                .toList())))
            .toList());
  }

  private FileStatusWithMetadata local(FileStatusWithMetadata file) {
    FileStatus status =
        new FileStatus(
            file.getLen(),
            false,
            1,
            file.fileStatus().getBlockSize(),
            file.getModificationTime(),
            local(file.getPath()));
    if (readsTimes) {
      Unchecked.run(() -> requireGregorian(status.getPath()));
    }
    return new FileStatusWithMetadata(status, file.metadata());
  }

  private Path local(Path path) {
    return onDisk(path)
        .orElseThrow(() -> new UnsupportedOperationException(path + " is not on a local disk"));
  }

  private Optional<Path> onDisk(Path path) {
    return Unchecked.get(() -> DbfsFileSystem.onLocalDisk(path, hadoop));
  }

  /**
   * Spark converts the days before 1582, and times before 1900, of files in the older calendar.
   * Comet doesn't.
   */
  private void requireGregorian(Path file) throws IOException {
    ParquetReadOptions footerOnly =
        ParquetReadOptions.builder(new PlainParquetConfiguration())
            .withMetadataFilter(ParquetMetadataConverter.SKIP_ROW_GROUPS)
            .build();
    try (ParquetFileReader reader =
        ParquetFileReader.open(
            new LocalInputFile(java.nio.file.Path.of(file.toUri().getPath())), footerOnly)) {
      Map<String, String> footer = reader.getFileMetaData().getKeyValueMetaData();
      ParquetOptions options =
          new ParquetOptions(table.options(), table.sparkSession().sessionState().conf());
      if (!Stream.of(
              DataSourceUtils.datetimeRebaseSpec(footer::get, options.datetimeRebaseModeInRead()),
              DataSourceUtils.int96RebaseSpec(footer::get, options.int96RebaseModeInRead()))
          .allMatch(rebase -> rebase.mode().equals(LegacyBehaviorPolicy.CORRECTED()))) {
        throw new UnsupportedOperationException(file + " may use the Julian calendar");
      }
    }
  }

  @Override
  public Seq<Path> rootPaths() {
    return Scala.seq(Scala.list(table.location().rootPaths()).stream().map(this::local).toList());
  }

  @Override
  public String[] inputFiles() {
    return Arrays.stream(table.inputFiles())
        .map(file -> local(new Path(URI.create(file))).toUri().toString())
        .toArray(String[]::new);
  }

  @Override
  public void refresh() {}

  @Override
  public long sizeInBytes() {
    return table.location().sizeInBytes();
  }

  @Override
  public StructType partitionSchema() {
    return table.location().partitionSchema();
  }
}
