package dev.kiln.spark.ingest.internal;

import dev.kiln.home.Unchecked;
import dev.kiln.spark.interop.internal.Plans;
import dev.kiln.spark.interop.internal.Scala;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.streaming.Offset;
import org.apache.spark.sql.execution.streaming.runtime.FileStreamSource;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/** Spark's file source finds the new files and remembers them, and {@link FileRows} reads them. */
final class CloudFilesSource extends FileStreamSource {
  private final SparkSession session;
  private final CloudFilesOptions options;

  CloudFilesSource(
      SparkSession session, String checkpoint, StructType schema, CloudFilesOptions options) {
    // The format is never read. JSON is one that takes any schema.
    super(
        (org.apache.spark.sql.classic.SparkSession) session,
        options.files().root(),
        "json",
        schema,
        Scala.seq(List.of()),
        checkpoint,
        Scala.map(options.forListing()));
    this.session = session;
    this.options = options;
  }

  @Override
  public org.apache.spark.sql.classic.Dataset<Row> getBatch(Option<Offset> start, Offset end) {
    return (org.apache.spark.sql.classic.Dataset<Row>)
        rowsOf(FileSet.filesOf(super.getBatch(start, end)));
  }

  private Dataset<Row> rowsOf(List<String> files) {
    if (files.isEmpty()) {
      return Plans.dataset(
          session,
          new LocalRelation(
              Scala.seq(List.copyOf(Scala.list(DataTypeUtils.toAttributes(schema())))),
              Scala.seq(List.of()),
              true,
              Option.empty()));
    }
    String rescueColumn = options.rescueColumn().orElse(null);
    StructType columns =
        new StructType(
            Arrays.copyOf(schema().fields(), schema().size() - (rescueColumn == null ? 1 : 2)));
    FileRows rows = new FileRows(session, options.files(), files);
    Unchecked.run(() -> stopAtNewColumns(rows, columns));
    return Plans.dataset(
        session,
        Scala.changeUp(
            rows.read(columns, rescueColumn).queryExecution().analyzed(),
            node ->
                node instanceof LogicalRelation read
                    ? new LogicalRelation(
                        read.relation(), read.output(), Option.empty(), true, Option.empty())
                    : node));
  }

  /**
   * A running query's schema is fixed. The batch isn't committed, so the next start reads it whole.
   */
  private void stopAtNewColumns(FileRows rows, StructType known) throws IOException {
    boolean adds = options.evolution() == CloudFilesOptions.Evolution.ADDNEWCOLUMNS;
    if ((!adds && options.evolution() != CloudFilesOptions.Evolution.FAILONNEWCOLUMNS)
        || rows.hasNoNames()
        || options.hasFixedColumns()) {
      return;
    }
    List<String> unknown = missingFrom(known, rows.schema(false)).map(StructField::name).toList();
    if (unknown.isEmpty()) {
      return;
    }
    if (adds) {
      SchemaLocation location = new SchemaLocation(session, options);
      StructType stored = location.read().orElse(known);
      location.write(
          new StructType(
              Stream.concat(
                      Arrays.stream(stored.fields()),
                      missingFrom(stored, rows.schema(options.infersTypes())))
                  .toArray(StructField[]::new)));
    }
    throw new IllegalStateException(
        "[UNKNOWN_FIELD_EXCEPTION] New files have the columns "
            + unknown
            + ". "
            + (adds
                ? "They are in the schema now: load the stream again, and start it."
                : "Add them to the schema or its hints, or take the files away."));
  }

  private static Stream<StructField> missingFrom(StructType known, StructType found) {
    return Arrays.stream(found.fields())
        .filter(
            field -> Arrays.stream(known.fieldNames()).noneMatch(field.name()::equalsIgnoreCase));
  }
}
