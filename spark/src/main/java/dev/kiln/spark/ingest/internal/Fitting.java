package dev.kiln.spark.ingest.internal;

import static dev.kiln.spark.sheets.RowSource.CORRUPT;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.concat;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.raise_error;
import static org.apache.spark.sql.functions.struct;
import static org.apache.spark.sql.functions.to_json;
import static org.apache.spark.sql.functions.when;

import dev.kiln.spark.sql.internal.SqlText;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Fits rows to a schema by the names of their columns. Spark's readers turn what doesn't fit into
 * NULL. Here it is rescued into a column, or the mode decides.
 *
 * @param rescueColumn without one, other columns are left out
 * @param formats the reader's options, for their formats of dates
 */
public record Fitting(
    StructType schema, @Nullable String rescueColumn, String mode, Map<String, String> formats) {
  public static final String METADATA = "_metadata";
  public static final StructType METADATA_TYPE =
      StructType.fromDDL(
          "file_path STRING, file_name STRING, file_size LONG, file_modification_time TIMESTAMP");

  /**
   * How to read a field of JSON for a type. As text, a variant's strings would lose their quotes,
   * and bytes stay in Base64.
   */
  public static StructField jsonField(String name, @Nullable DataType wanted) {
    return DataTypes.createStructField(
        name,
        wanted != null && wanted.typeName().matches("variant|binary")
            ? wanted
            : DataTypes.StringType,
        true);
  }

  public static Column named(String name) {
    return col(SqlText.quoteName(name));
  }

  /**
   * Gives the schema's columns, then the rescued data if it has a name, and then {@link #METADATA}.
   */
  public Dataset<Row> apply(Dataset<Row> rows) {
    Map<String, StructField> unused = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    Arrays.stream(rows.schema().fields()).forEach(field -> unused.put(field.name(), field));
    unused.remove(METADATA);
    boolean mayBreak = unused.remove(CORRUPT) != null;
    Column broken = mayBreak ? col(CORRUPT).isNotNull() : lit(false);
    List<Column> columns = new ArrayList<>();
    Map<String, Column> misfits = new LinkedHashMap<>();
    for (StructField wanted : schema.fields()) {
      StructField found = unused.remove(wanted.name());
      if (found == null) {
        columns.add(lit(null).cast(wanted.dataType()).as(wanted.name()));
        continue;
      }
      Conversion conversion =
          Conversion.of(named(found.name()), found.dataType(), wanted.dataType(), formats);
      columns.add(conversion.value().as(wanted.name()));
      misfits.put(found.name(), conversion.loses().or(broken));
    }
    unused
        .keySet()
        .forEach(
            name -> misfits.put(name, rescueColumn == null ? broken : named(name).isNotNull()));
    if (mayBreak) {
      misfits.put(CORRUPT, broken);
    }
    Column rescued = rescued(misfits);
    if (rescueColumn != null) {
      columns.add(rescued.as(rescueColumn));
    }
    columns.add(
        struct(
                Arrays.stream(METADATA_TYPE.fieldNames())
                    .map(name -> col(METADATA).getField(name).as(name))
                    .toArray(Column[]::new))
            .as(METADATA));
    return (rescueColumn == null ? byMode(rows, rescued) : rows)
        .select(columns.toArray(Column[]::new));
  }

  /** JSON of the values for which their conditions hold, or null if there are none. */
  private static Column rescued(Map<String, Column> misfits) {
    List<Column> values = new ArrayList<>();
    misfits.forEach((name, isMisfit) -> values.add(when(isMisfit, named(name)).as(name)));
    values.add(col(METADATA).getField("file_path").as("_file_path"));
    Column any =
        org.apache.spark.sql.functions.array_contains(
            org.apache.spark.sql.functions.array(
                Stream.concat(Stream.of(lit(false)), misfits.values().stream())
                    .toArray(Column[]::new)),
            true);
    return when(
        any, to_json(struct(values.toArray(Column[]::new)), Map.of("ignoreNullFields", "true")));
  }

  private Dataset<Row> byMode(Dataset<Row> rows, Column rescued) {

    Column failure =
        raise_error(
            concat(
                lit(
                    "A row doesn't fit the schema. To keep such values, set the option rescuedDataColumn. "),
                rescued));
    return switch (mode.toUpperCase(Locale.ROOT)) {
      case "FAILFAST" ->
          rows.where(when(rescued.isNull(), true).otherwise(failure.cast("boolean")));
      case "DROPMALFORMED" -> rows.where(rescued.isNull());
      case "PERMISSIVE" -> rows;
      default ->
          throw new IllegalArgumentException(
              "The option mode is FAILFAST, DROPMALFORMED or PERMISSIVE, and not " + mode + ".");
    };
  }
}
