package dev.kiln.spark.delta.internal;

import dev.kiln.spark.interop.internal.Plans;
import dev.kiln.spark.interop.internal.Scala;
import java.util.IdentityHashMap;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.SparkSessionExtensionsProvider;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.delta.actions.AddFile;
import org.apache.spark.sql.delta.files.TahoeLogFileIndex;
import org.apache.spark.sql.delta.schema.SchemaUtils;
import org.apache.spark.sql.delta.stats.DeltaScan;
import org.apache.spark.sql.delta.stats.DeltaScanGenerator;
import org.apache.spark.sql.delta.stats.PrepareDeltaScan;
import org.apache.spark.sql.delta.stats.PreparedDeltaFileIndex;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import scala.collection.immutable.Seq;
import scala.runtime.BoxedUnit;

/**
 * Finds the files that a query needs of a Delta table, as Delta's own rule would right after it,
 * but with {@link DriverSkipping} where the table has few. A transaction's reads of its own table
 * are left to Delta, which tracks them.
 */
public final class DeltaScans implements SparkSessionExtensionsProvider {
  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    extensions.injectPreCBORule(
        session ->
            Scala.rule(
                plan ->
                    Plans.operatorsOf(plan).stream().anyMatch(node -> indexOf(node).isPresent())
                        ? new Prepare(session).apply(plan)
                        : plan));
    extensions.injectPreCBORule(session -> Scala.rule(ShortLogs::withoutShuffle));
    return BoxedUnit.UNIT;
  }

  private static Optional<TahoeLogFileIndex> indexOf(LogicalPlan node) {
    return Plans.filesOf(node)
        .map(HadoopFsRelation::location)
        .filter(TahoeLogFileIndex.class::isInstance)
        .map(TahoeLogFileIndex.class::cast);
  }

  private static final class Prepare extends PrepareDeltaScan {
    private final IdentityHashMap<Snapshot, DeltaScanGenerator> generators =
        new IdentityHashMap<>();

    Prepare(SparkSession session) {
      super(session);
    }

    @Override
    public DeltaScanGenerator getDeltaScanGenerator(TahoeLogFileIndex index) {
      DeltaScanGenerator deltas = super.getDeltaScanGenerator(index);
      return deltas instanceof Snapshot snapshot
              && !SchemaUtils.checkForVariantTypeColumnsRecursively(snapshot.schema())
          ? generators.computeIfAbsent(snapshot, this::generatorFor)
          : deltas;
    }

    private DeltaScanGenerator generatorFor(Snapshot snapshot) {
      return SnapshotFiles.of(snapshot)
          .<DeltaScanGenerator>map(files -> new DriverSkipping(spark(), snapshot, files))
          .orElse(snapshot);
    }

    @Override
    public PreparedDeltaFileIndex getPreparedIndex(DeltaScan scan, TahoeLogFileIndex index) {
      return getDeltaScanGenerator(index) instanceof DriverSkipping skipping
          ? new PreparedDeltaFiles(spark(), index, scan, skipping)
          : super.getPreparedIndex(scan, index);
    }

    /**
     * Delta answers a count, min or max from its log, in jobs that take longer than one task's
     * scan.
     */
    @Override
    public LogicalPlan optimizeQueryWithMetadata(LogicalPlan plan) {
      boolean small =
          Scala.nodes(plan).stream()
              .flatMap(node -> indexOf(node).stream())
              .allMatch(
                  index ->
                      getDeltaScanGenerator(index) instanceof DriverSkipping files
                          && files.bytes() <= conf().filesMaxPartitionBytes());
      return small ? plan : super.optimizeQueryWithMetadata(plan);
    }
  }

  /**
   * Later rules may change the filters, and Delta's own index would then replay the log after all.
   */
  private static final class PreparedDeltaFiles extends PreparedDeltaFileIndex {
    private static final long serialVersionUID = 1L;
    private final transient DriverSkipping skipping;

    PreparedDeltaFiles(
        SparkSession session, TahoeLogFileIndex index, DeltaScan scan, DriverSkipping skipping) {
      super(
          session,
          index.deltaLog(),
          index.path(),
          index.catalogTableOpt(),
          scan,
          index.versionToUse());
      this.skipping = skipping;
    }

    @Override
    public Seq<AddFile> matchingFiles(
        Seq<Expression> partitionFilters, Seq<Expression> dataFilters) {
      return skipping
          .filesForScan(
              Scala.seq(
                  Stream.concat(
                          Scala.list(partitionFilters).stream(), Scala.list(dataFilters).stream())
                      .toList()),
              false)
          .files();
    }
  }
}
