package dev.kiln.spark.ingest.internal;

import dev.kiln.spark.delta.internal.DeltaTables;
import dev.kiln.spark.interop.internal.OwnCommand;
import dev.kiln.spark.interop.internal.Plans;
import dev.kiln.spark.interop.internal.Scala;
import io.delta.exceptions.DeltaConcurrentModificationException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.delta.DeltaConfigs;
import org.apache.spark.sql.delta.DeltaOperations;
import org.apache.spark.sql.delta.DeltaOptions;
import org.apache.spark.sql.delta.OptimisticTransaction;
import org.apache.spark.sql.delta.actions.Action;
import org.apache.spark.sql.delta.actions.SetTransaction;
import org.apache.spark.sql.delta.catalog.DeltaTableV2;
import org.apache.spark.sql.delta.commands.WriteIntoDelta;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * {@code COPY INTO}. The commit that adds a file's rows also has a transaction marker for that
 * file. So a kill leaves both or neither, and of two kernels that load one file, Delta refuses the
 * second.
 *
 * @param columns the table's columns to fill by position, or none to match by name
 * @param query over {@link #FILES_TABLE}, if the rows are to be changed on the way
 */
public record CopyInto(
    List<String> table,
    List<String> columns,
    @Nullable LogicalPlan query,
    FileSet source,
    Map<String, String> options) {
  public static final String FILES_TABLE = "kiln_copied_files";

  private static final String NAME = "COPY INTO";
  private static final int MAX_ATTEMPTS = 20;

  public LogicalPlan toCommand() {
    options.forEach(
        (key, value) -> {
          if (!key.matches("(?i)force|mergeSchema") || !value.matches("(?i)true|false")) {
            throw new IllegalArgumentException(
                "COPY_OPTIONS are force and mergeSchema, true or false. There is no "
                    + key
                    + " = "
                    + value);
          }
        });
    return OwnCommand.counting(
        NAME,
        List.of("num_affected_rows", "num_inserted_rows", "num_skipped_corrupt_files"),
        this::run);
  }

  private List<Row> run(SparkSession session) {
    DeltaTableV2 target = DeltaTables.require(session, table, NAME);
    List<String> files = source.list(session);
    for (int attempt = 1; ; attempt++) {
      try {
        long rows =
            target
                .deltaLog()
                .withNewTransaction(
                    target.catalogTable(),
                    Option.empty(),
                    transaction -> load(session, target, transaction, files));
        session.catalog().refreshByPath(target.deltaLog().dataPath().toString());
        return List.of(RowFactory.create(rows, rows, 0L));
      } catch (DeltaConcurrentModificationException e) {
        if (attempt == MAX_ATTEMPTS) {
          throw e;
        }
      }
    }
  }

  private long load(
      SparkSession session,
      DeltaTableV2 target,
      OptimisticTransaction transaction,
      List<String> all) {
    if (DeltaConfigs.TRANSACTION_ID_RETENTION_DURATION()
        .fromMetaData(transaction.metadata())
        .isDefined()) {
      throw new IllegalArgumentException(
          "With delta.setTransactionRetentionDuration the table would forget which files it has loaded. Unset that property.");
    }
    List<String> files =
        all.stream()
            .filter(
                file -> isOn("force") || transaction.txnVersion(markerOf(file, transaction)) < 0)
            .toList();
    if (files.isEmpty()) {
      return 0;
    }
    StructType schema = transaction.metadata().schema();

    List<Action> actions = new ArrayList<>();
    files.forEach(
        file ->
            actions.add(
                new SetTransaction(
                    markerOf(file, transaction), 0, Option.apply(System.currentTimeMillis()))));
    Dataset<Row> loaded = rowsOf(session, files, schema);
    List<String> unknown =
        Arrays.stream(loaded.columns())
            .filter(name -> Arrays.stream(schema.fieldNames()).noneMatch(name::equalsIgnoreCase))
            .toList();
    if (!unknown.isEmpty() && !isOn("mergeSchema")) {
      throw new IllegalArgumentException(
          "The files have the columns "
              + unknown
              + ", which the table lacks. Check FORMAT_OPTIONS, or add them with COPY_OPTIONS ('mergeSchema' = 'true').");
    }
    DeltaOptions merging =
        new DeltaOptions(
            Scala.map(Map.of("mergeSchema", String.valueOf(isOn("mergeSchema")))),
            session.sessionState().conf());
    actions.addAll(
        Scala.list(
            new WriteIntoDelta(
                    target.deltaLog(),
                    SaveMode.Append,
                    merging,
                    Scala.seq(List.of()),
                    Scala.map(Map.<String, String>of()),
                    loaded,
                    target.catalogTable(),
                    Option.empty(),
                    false)
                .write(transaction, session, Option.empty(), false)));
    DeltaOperations.Write append =
        new DeltaOperations.Write(
            SaveMode.Append,
            Option.empty(),
            Option.empty(),
            Option.apply(NAME),
            Option.empty(),
            Option.empty(),
            Option.empty(),
            Option.empty(),
            Option.empty());
    long rows =
        Long.parseLong(
            transaction
                .getOperationMetrics(append)
                .map(metrics -> metrics.getOrElse("numOutputRows", () -> "0"))
                .getOrElse(() -> "0"));
    transaction.commit(Scala.seq(actions), append);
    return rows;
  }

  /** A table that is replaced has a new time of creation, and so loads every file again. */
  private static String markerOf(String file, OptimisticTransaction transaction) {
    return "kiln-copy-into:"
        + transaction.metadata().createdTime().getOrElse(() -> 0L)
        + ":"
        + file;
  }

  private Dataset<Row> rowsOf(SparkSession session, List<String> files, StructType table) {
    FileRows found = new FileRows(session, source, files);
    String rescueColumn = source.options().get("rescuedDataColumn");
    StructType own = found.schema(source.format().equals("json") || source.isOn("inferSchema"));
    LogicalPlan read =
        Plans.hide(
            found
                .read(query == null ? typedAs(table, own, found.hasNoNames()) : own, rescueColumn)
                .queryExecution()
                .analyzed(),
            Fitting.METADATA);
    if (query == null) {
      return Plans.dataset(session, read);
    }
    Dataset<Row> changed =
        Plans.dataset(
            session,
            Scala.changeUp(
                query,
                node ->
                    node instanceof UnresolvedRelation named
                            && named.tableName().equals(FILES_TABLE)
                        ? read
                        : node));
    return columns.isEmpty() ? changed : changed.toDF(columns.toArray(String[]::new));
  }

  /** The files' columns, in the types that the table has for them. */
  private StructType typedAs(StructType table, StructType own, boolean byPosition) {
    if (!columns.isEmpty() && !byPosition) {
      throw new IllegalArgumentException(
          "A list of columns is for CSV without a header, or for a SELECT. These files' columns go by their names.");
    }
    Map<String, StructField> inTable = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    Arrays.stream(table.fields()).forEach(field -> inTable.put(field.name(), field));
    Stream<StructField> fields = Arrays.stream(own.fields());
    if (!columns.isEmpty()) {
      fields =
          columns.stream()
              .map(name -> DataTypes.createStructField(name, DataTypes.StringType, true));
    } else if (byPosition && !table.isEmpty() && !inTable.containsKey("_c0")) {
      fields =
          Arrays.stream(table.fields())
              .filter(
                  field ->
                      !field.name().equalsIgnoreCase(source.options().get("rescuedDataColumn")));
    }
    return new StructType(
        fields
            .map(
                field ->
                    inTable.containsKey(field.name()) && !mayGainFields(field)
                        ? inTable.get(field.name())
                        : field)
            .map(
                field ->
                    DataTypes.createStructField(field.name(), field.dataType().asNullable(), true))
            .toArray(StructField[]::new));
  }

  private boolean mayGainFields(StructField field) {
    return isOn("mergeSchema") && field.dataType().existsRecursively(StructType.class::isInstance);
  }

  private boolean isOn(String option) {
    return options.entrySet().stream()
        .anyMatch(
            each ->
                each.getKey().equalsIgnoreCase(option) && Boolean.parseBoolean(each.getValue()));
  }
}
