package dev.kiln.spark.delta.internal;

import dev.kiln.spark.interop.internal.Scala;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ExpressionSet;
import org.apache.spark.sql.catalyst.expressions.ExpressionSet$;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.MetadataAttribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.delta.DeltaTableUtils;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.delta.actions.AddFile;
import org.apache.spark.sql.delta.stats.DataFiltersBuilder;
import org.apache.spark.sql.delta.stats.DataSize;
import org.apache.spark.sql.delta.stats.DataSkippingPredicate;
import org.apache.spark.sql.delta.stats.DeltaDataSkippingType;
import org.apache.spark.sql.delta.stats.DeltaScan;
import org.apache.spark.sql.delta.stats.DeltaScanGenerator;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import scala.Option;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Chooses among a snapshot's files by Delta's own predicates, on the driver and so without a job.
 */
final class DriverSkipping implements DeltaScanGenerator {
  private static final StructType FILE =
      new StructType()
          .add("position", DataTypes.IntegerType)
          .add(
              "partitionValues",
              DataTypes.createMapType(DataTypes.StringType, DataTypes.StringType))
          .add("stats", DataTypes.StringType);

  private final SparkSession session;
  private final Snapshot snapshot;
  private final List<AddFile> files;
  private final Map<ExpressionSet, List<AddFile>> matchesByFilters = new ConcurrentHashMap<>();

  DriverSkipping(SparkSession session, Snapshot snapshot, List<AddFile> files) {
    this.session = session;
    this.snapshot = snapshot;
    this.files = files;
  }

  long bytes() {
    return sizeOf(files);
  }

  @Override
  public Snapshot snapshotToScan() {
    return snapshot;
  }

  @Override
  public Dataset<Row> filesWithStatsForScan(Seq<Expression> partitionFilters) {
    return snapshot.filesWithStatsForScan(partitionFilters);
  }

  /** Spark's own limit stops after the first files. */
  @Override
  public DeltaScan filesForScan(long limit, Seq<Expression> partitionFilters) {
    return filesForScan(partitionFilters, false);
  }

  @Override
  public DeltaScan filesForScan(Seq<Expression> filters, boolean keepNumRecords) {
    List<Expression> onPartitions = new ArrayList<>();
    List<Expression> onData = new ArrayList<>();
    List<Expression> unused = new ArrayList<>();
    for (Expression filter : Scala.list(filters)) {
      if (DeltaTableUtils.containsSubquery(filter)
          || !filter.deterministic()
          || filter.exists(
              part ->
                  part instanceof AttributeReference column
                      && MetadataAttribute.unapply(column).isDefined())) {
        unused.add(filter);
      } else if (DeltaTableUtils.isPredicatePartitionColumnsOnly(
          filter, snapshot.metadata().partitionColumns(), session)) {
        onPartitions.add(filter);
      } else {
        // The reader checks a file's own statistics too. Each join adds an IS NOT NULL.
        (files.size() < 2 || filter instanceof IsNotNull ? unused : onData).add(filter);
      }
    }
    List<AddFile> chosen =
        onPartitions.isEmpty() && onData.isEmpty()
            ? files
            : matchesByFilters.computeIfAbsent(
                setOf(onPartitions).concat(Scala.seq(onData)),
                filtersInUse -> matching(onPartitions, onData));
    return new DeltaScan(
        snapshot.version(),
        Scala.seq(chosen),
        dataSize(files),
        dataSize(chosen),
        dataSize(chosen),
        snapshot,
        setOf(onPartitions),
        setOf(onData),
        setOf(List.of()),
        CollectionConverters.asScala(List.<Expression>of()).toSet(),
        setOf(unused),
        0,
        DeltaDataSkippingType.dataSkippingAndPartitionFilteringV1());
  }

  private List<AddFile> matching(List<Expression> onPartitions, List<Expression> onData) {
    DataFiltersBuilder builder =
        new DataFiltersBuilder(
            session,
            DeltaDataSkippingType.dataSkippingAndPartitionFilteringV1(),
            snapshot::getStatsColumnOpt,
            CollectionConverters.asScala(List.<String>of()).toSet(),
            true);
    Column mayMatch = snapshot.constructPartitionFilters(Scala.seq(onPartitions));
    for (Expression filter : onData) {
      for (DataSkippingPredicate byStats : Scala.list(builder.apply(filter).toList())) {
        // A file that lacks the statistics must be read.
        mayMatch =
            mayMatch.and(
                byStats
                    .expr()
                    .or(functions.not(snapshot.verifyStatsForFilter(byStats.referencedStats()))));
      }
    }
    List<Row> rows =
        IntStream.range(0, files.size())
            .mapToObj(
                i -> RowFactory.create(i, files.get(i).partitionValues(), files.get(i).stats()))
            .toList();
    // Spark's optimizer works out a filter of local rows by itself.
    LogicalPlan kept =
        session
            .createDataFrame(rows, FILE)
            .select(
                functions.col("position"),
                functions.col("partitionValues"),
                functions.from_json(functions.col("stats"), snapshot.statsSchema()).as("stats"))
            .where(mayMatch)
            .queryExecution()
            .optimizedPlan();
    return Arrays.stream(
            QueryExecution.prepareExecutedPlan(
                    (org.apache.spark.sql.classic.SparkSession) session, kept)
                .executeCollect())
        .map(row -> files.get(row.getInt(0)))
        .toList();
  }

  private static ExpressionSet setOf(List<Expression> filters) {
    return ExpressionSet$.MODULE$.apply(Scala.seq(filters));
  }

  private static DataSize dataSize(List<AddFile> files) {
    return new DataSize(
        Option.apply(sizeOf(files)),
        Option.empty(),
        Option.apply((long) files.size()),
        Option.empty());
  }

  private static long sizeOf(List<AddFile> files) {
    return files.stream().mapToLong(AddFile::size).sum();
  }
}
