package dev.kiln.spark.ingest.internal;

import static java.util.Objects.requireNonNull;

import dev.kiln.home.Unchecked;
import dev.kiln.spark.interop.internal.Plans;
import dev.kiln.spark.interop.internal.Scala;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.SQLContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.util.CaseInsensitiveMap;
import org.apache.spark.sql.execution.datasources.DataSource;
import org.apache.spark.sql.execution.streaming.Source;
import org.apache.spark.sql.execution.streaming.runtime.StreamingRelation;
import org.apache.spark.sql.sources.DataSourceRegister;
import org.apache.spark.sql.sources.StreamSourceProvider;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import scala.Option;
import scala.Tuple2;

/** The format {@code cloudFiles}, Databricks' Auto Loader. This part settles a stream's schema. */
public final class CloudFiles implements StreamSourceProvider, DataSourceRegister {
  private static final String NAME = "cloudFiles";
  private static final int SAMPLED_FILES = 1000;

  /** The schema as it was when the stream was loaded. The stored one may grow before it starts. */
  private static final String LOADED_SCHEMA = "kiln.schema";

  /** A rule for the plan of {@code load()}: fixes its schema, and hides {@code _metadata}. */
  public static LogicalPlan finishLoading(LogicalPlan plan) {
    if (!(plan instanceof StreamingRelation stream) || !stream.sourceName().equals(NAME)) {
      return plan;
    }
    DataSource source = stream.dataSource();
    DataSource fixed =
        Scala.copyWith(
            source,
            source.options(),
            source.options().updated(LOADED_SCHEMA, stream.schema().json()));
    return Plans.hide(new StreamingRelation(fixed, NAME, stream.output()), Fitting.METADATA);
  }

  @Override
  public String shortName() {
    return NAME;
  }

  @Override
  public Tuple2<String, StructType> sourceSchema(
      SQLContext context,
      Option<StructType> given,
      String provider,
      scala.collection.immutable.Map<String, String> parameters) {
    CloudFilesOptions options = new CloudFilesOptions(asTyped(parameters), given.isDefined());
    StructType columns =
        given.getOrElse(() -> Unchecked.get(() -> inferred(context.sparkSession(), options)));
    Optional<String> rescued = options.rescueColumn();
    StructType own =
        new StructType(
                Arrays.stream(columns.fields())
                    .filter(field -> !rescued.equals(Optional.of(field.name())))
                    .toArray(StructField[]::new))
            .asNullable();
    return new Tuple2<>(
        NAME,
        rescued
            .map(name -> own.add(name, DataTypes.StringType))
            .orElse(own)
            .add(Fitting.METADATA, Fitting.METADATA_TYPE));
  }

  @Override
  public Source createSource(
      SQLContext context,
      String checkpoint,
      Option<StructType> given,
      String provider,
      scala.collection.immutable.Map<String, String> parameters) {
    Map<String, String> options = new HashMap<>(asTyped(parameters));
    String loaded =
        requireNonNull(
            options.remove(LOADED_SCHEMA),
            "A cloudFiles stream comes from spark.readStream, and not from a table.");
    return new CloudFilesSource(
        context.sparkSession(),
        checkpoint,
        (StructType) DataType.fromJson(loaded),
        new CloudFilesOptions(options, given.isDefined()));
  }

  private static StructType inferred(SparkSession session, CloudFilesOptions options)
      throws IOException {
    FileSet source = options.files();
    if (options.hasFixedColumns()) {
      return source.reader(session).load().schema();
    }
    SchemaLocation location = new SchemaLocation(session, options);
    StructType schema = location.read().orElse(null);
    if (schema == null) {
      List<String> sample = source.list(session).stream().limit(SAMPLED_FILES).toList();
      if (sample.isEmpty()) {
        throw new IllegalArgumentException(
            source.root()
                + " has no files to infer a schema from. Add one, or give the stream a schema.");
      }
      schema = new FileRows(session, source, sample).schema(options.infersTypes());
      location.write(schema);
    }
    Map<String, StructField> byName = new LinkedHashMap<>();
    Stream.concat(Stream.of(schema), options.get("schemaHints").map(StructType::fromDDL).stream())
        .flatMap(fields -> Arrays.stream(fields.fields()))
        .forEach(field -> byName.put(field.name().toLowerCase(Locale.ROOT), field));
    return new StructType(byName.values().toArray(StructField[]::new));
  }

  /** In the user's letter case, for messages. */
  private static Map<String, String> asTyped(
      scala.collection.immutable.Map<String, String> options) {
    return Scala.map(
        options instanceof CaseInsensitiveMap<String> anyCase ? anyCase.originalMap() : options);
  }
}
