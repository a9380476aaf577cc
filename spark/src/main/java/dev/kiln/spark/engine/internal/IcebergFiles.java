package dev.kiln.spark.engine.internal;

import dev.kiln.spark.interop.internal.Scala;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.execution.datasources.FileIndex;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.PartitionDirectory;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.apache.spark.sql.types.StructType;
import scala.Option;
import scala.PartialFunction;
import scala.collection.immutable.Seq;

/**
 * The data files of an Iceberg scan, where reading them as plain Parquet gives the scan's rows.
 * Comet's own reader for Iceberg doesn't take {@code dbfs:} paths.
 */
final class IcebergFiles implements FileIndex {
  private static final String SCAN = "org.apache.iceberg.spark.source.SparkBatchQueryScan";

  /** Iceberg gives any other column a different name in its files. */
  private static final Pattern PLAIN_NAME = Pattern.compile("[A-Za-z_]\\w*");

  private final Path folder;
  private final List<FileStatus> files;

  private IcebergFiles(Path folder, List<FileStatus> files) {
    this.folder = folder;
    this.files = files;
  }

  /** The plan with each such scan in the form of a Parquet table. */
  static LogicalPlan asParquet(LogicalPlan plan, SparkSession session) {
    return plan.transformUpWithSubqueries(
        PartialFunction.fromFunction(
            node ->
                node instanceof DataSourceV2ScanRelation read
                        && read.scan().getClass().getName().equals(SCAN)
                    ? parquetFor(read, session)
                    : node));
  }

  private static LogicalPlan parquetFor(DataSourceV2ScanRelation read, SparkSession session) {
    Table table = (Table) ask(read.scan(), "table");
    List<FileScanTask> tasks =
        ((List<?>) ask(read.scan(), "tasks"))
            .stream().filter(FileScanTask.class::isInstance).map(FileScanTask.class::cast).toList();
    // Parquet is read by the names of columns, which hold only while the schema has never changed.
    boolean plain =
        table.schemas().size() == 1
            && !table.properties().containsKey(TableProperties.DEFAULT_NAME_MAPPING)
            && Scala.list(read.output()).stream()
                .allMatch(
                    column ->
                        PLAIN_NAME.matcher(column.name()).matches()
                            && table.schema().findField(column.name()) != null)
            && !tasks.isEmpty()
            && tasks.stream()
                .allMatch(
                    task ->
                        !task.isDataTask()
                            && task.deletes().isEmpty()
                            && task.file().format() == FileFormat.PARQUET
                            && task.file().keyMetadata() == null);
    if (!plain) {
      return read;
    }
    IcebergFiles index =
        new IcebergFiles(
            new Path(table.location()),
            tasks.stream()
                .map(
                    task ->
                        new FileStatus(
                            task.file().fileSizeInBytes(),
                            false,
                            1,
                            0,
                            0,
                            new Path(task.file().location())))
                .toList());
    return new LogicalRelation(
        new HadoopFsRelation(
            index,
            new StructType(),
            read.schema().asNullable(),
            Option.empty(),
            new ParquetFileFormat(),
            Scala.map(Map.<String, String>of()),
            session),
        read.output(),
        Option.empty(),
        false,
        Option.empty());
  }

  private static Object ask(Scan scan, String protectedMethod) {
    try {
      return MethodUtils.invokeMethod(scan, true, protectedMethod);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Iceberg's scan can't give its " + protectedMethod, e);
    }
  }

  @Override
  public Seq<PartitionDirectory> listFiles(
      Seq<Expression> partitionFilters, Seq<Expression> dataFilters) {
    return Scala.seq(
        List.of(PartitionDirectory.apply(InternalRow.empty(), files.toArray(FileStatus[]::new))));
  }

  @Override
  public Seq<Path> rootPaths() {
    return Scala.seq(List.of(folder));
  }

  @Override
  public String[] inputFiles() {
    return files.stream().map(file -> file.getPath().toUri().toString()).toArray(String[]::new);
  }

  @Override
  public void refresh() {}

  @Override
  public long sizeInBytes() {
    return files.stream().mapToLong(FileStatus::getLen).sum();
  }

  @Override
  public StructType partitionSchema() {
    return new StructType();
  }
}
