package dev.kiln.workspace;

import dev.kiln.home.Redactor;
import dev.kiln.kernel.bytecode.Instrumenter;
import dev.kiln.magics.maven.Libraries;
import dev.kiln.spark.catalog.internal.CatalogSettings;
import dev.kiln.spark.encoders.internal.StoredObjects;
import dev.kiln.spark.encoders.internal.TypeEncoders;
import dev.kiln.spark.options.internal.DatabricksOptions;
import dev.kiln.spark.session.LateSettings;
import dev.kiln.spark.session.internal.SettingsInfo;
import dev.kiln.spark.shuffle.StableHash;
import dev.kiln.spark.udfs.internal.BoundUdfs;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.java.function.Function;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoder;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RuntimeConfig;
import org.apache.spark.sql.SQLContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.expressions.UserDefinedFunction;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import scala.Function1;
import scala.Tuple2;
import scala.runtime.BoxedUnit;

/**
 * Replacements for the Spark calls that people write by habit, and that would silently do the wrong
 * thing in a notebook. Cell code is redirected here as it is loaded.
 */
public final class SparkCallRedirects {
  private static final String JAVA_CONTEXT = Type.getInternalName(JavaSparkContext.class);
  private static final Set<String> CONTEXT_CONSTRUCTORS =
      Set.of(
          "()V",
          "(Lorg/apache/spark/SparkConf;)V",
          "(Ljava/lang/String;Ljava/lang/String;)V",
          "(Ljava/lang/String;Ljava/lang/String;Lorg/apache/spark/SparkConf;)V");

  private SparkCallRedirects() {}

  static void install(Instrumenter classes) {
    List.of(
            SparkSession.Builder.class,
            SparkSession.class,
            SQLContext.class,
            Encoders.class,
            RuntimeConfig.class,
            DataFrameReader.class,
            DataFrameWriter.class,
            Configuration.class,
            JavaPairRDD.class,
            JavaSparkContext.class,
            SparkContext.class)
        .forEach(owner -> classes.redirects().add(owner, SparkCallRedirects.class));
    classes.redirects().add(UserDefinedFunction.class, BoundUdfs.Calls.class);
    List.of(Encoders.class, JavaSparkContext.class)
        .forEach(owner -> classes.redirects().add(owner, StoredObjects.class));
    classes.adaptWith(
        batch -> batch.forEach(type -> type.methods.forEach(SparkCallRedirects::shareContext)));
  }

  public static SparkSession getOrCreate(SparkSession.Builder builder)
      throws IOException, InterruptedException {
    return sessionWith(SettingsInfo.optionsOf(builder));
  }

  /** A session of its own, with the kernel's catalog. */
  public static SparkSession create(SparkSession.Builder builder)
      throws IOException, InterruptedException {
    return configured(notebook().session().await().newSession(), SettingsInfo.optionsOf(builder));
  }

  public static SparkContext getOrCreate(SparkConf conf) throws IOException, InterruptedException {
    return context(conf);
  }

  @SuppressWarnings("DoNotCallSuggester")
  public static SparkSession.Builder withExtensions(
      SparkSession.Builder builder, Function1<SparkSessionExtensions, BoxedUnit> extensions) {
    throw new IllegalStateException(
        "Spark is running already, so it can't take extensions. Name their classes under spark.sql.extensions in "
            + notebook().home().sparkDefaultsFile());
  }

  public static void stop(SparkSession session) {
    stop(session.sparkContext());
  }

  public static void close(SparkSession session) {
    stop(session.sparkContext());
  }

  public static void stop(JavaSparkContext context) {
    stop(context.sc());
  }

  public static void close(JavaSparkContext context) {
    stop(context.sc());
  }

  /**
   * Programs end this way. In a child notebook it would end its parent's and all others' work too.
   */
  public static void stop(SparkContext context) {
    if (!notebook().isChild()) {
      context.stop();
    }
  }

  public static void set(RuntimeConfig conf, String key, String value) {
    Redactor.PROCESS.addSettings(Map.of(key, String.valueOf(value)));
    conf.set(key, value);
    if (key.startsWith("spark.sql.catalog.")) {
      notebook().session().running().ifPresent(CatalogSettings::refresh);
    }
  }

  public static void set(Configuration conf, String key, String value) {
    Redactor.PROCESS.addSettings(Map.of(key, String.valueOf(value)));
    conf.set(key, value);
  }

  /** Spark takes a record for a bean with no properties, and makes no columns. */
  @SuppressWarnings("unchecked")
  public static Dataset<Row> createDataFrame(SparkSession session, List<?> values, Class<?> type) {
    return TypeEncoders.hasRecord(type)
        ? session
            .createDataset((List<Object>) values, TypeEncoders.ofBean((Class<Object>) type))
            .toDF()
        : session.createDataFrame(values, type);
  }

  public static Dataset<Row> createDataFrame(
      SparkSession session, JavaRDD<?> values, Class<?> type) {
    return createDataFrame(session, values.rdd(), type);
  }

  @SuppressWarnings("unchecked")
  public static Dataset<Row> createDataFrame(SparkSession session, RDD<?> values, Class<?> type) {
    return TypeEncoders.hasRecord(type)
        ? session
            .createDataset((RDD<Object>) values, TypeEncoders.ofBean((Class<Object>) type))
            .toDF()
        : session.createDataFrame(values, type);
  }

  public static Dataset<Row> createDataFrame(SQLContext context, List<?> values, Class<?> type) {
    return createDataFrame(context.sparkSession(), values, type);
  }

  public static Dataset<Row> createDataFrame(SQLContext context, JavaRDD<?> values, Class<?> type) {
    return createDataFrame(context.sparkSession(), values, type);
  }

  public static Dataset<Row> csv(DataFrameReader reader, Dataset<String> lines) {
    return DatabricksOptions.checked(reader, "csv").csv(lines);
  }

  public static Dataset<Row> json(DataFrameReader reader, Dataset<String> lines) {
    return DatabricksOptions.checked(reader, "json").json(lines);
  }

  public static Dataset<Row> xml(DataFrameReader reader, Dataset<String> lines) {
    return DatabricksOptions.checked(reader, "xml").xml(lines);
  }

  public static void insertInto(DataFrameWriter<?> writer, String table) {
    DatabricksOptions.checkInsert(writer, table);
    writer.insertInto(table);
  }

  public static <T> Encoder<T> bean(Class<T> type) {
    return TypeEncoders.ofBean(type);
  }

  /** Spark would look only in the partition that the enum's own hash code points to. */
  public static <K, V> List<V> lookup(JavaPairRDD<K, V> pairs, K key) {
    Function<Tuple2<K, V>, Boolean> hasKey = pair -> key.equals(pair._1());
    return StableHash.holdsEnum(key) ? pairs.filter(hasKey).values().collect() : pairs.lookup(key);
  }

  public static SparkContext context() throws IOException, InterruptedException {
    return sessionWith(Map.of()).sparkContext();
  }

  public static SparkContext context(SparkConf conf) throws IOException, InterruptedException {
    return sessionWith(
            Arrays.stream(conf.getAll()).collect(Collectors.toMap(Tuple2::_1, Tuple2::_2)))
        .sparkContext();
  }

  public static SparkContext context(String master, String appName)
      throws IOException, InterruptedException {
    return context(master, appName, new SparkConf());
  }

  public static SparkContext context(String master, String appName, SparkConf conf)
      throws IOException, InterruptedException {
    return context(conf.clone().setMaster(master).setAppName(appName));
  }

  private static SparkSession sessionWith(Map<String, String> settings)
      throws IOException, InterruptedException {
    return configured(notebook().session().await(), settings);
  }

  private static SparkSession configured(SparkSession session, Map<String, String> settings)
      throws IOException, InterruptedException {
    NotebookContext notebook = notebook();
    Map<String, String> others = new HashMap<>(settings);
    others.keySet().removeAll(Libraries.SETTINGS);
    notebook.installer().addFromSettings(settings);
    LateSettings.apply(session, others, notebook.home());
    return session;
  }

  private static NotebookContext notebook() {
    return NotebookContext.ofCaller("SparkSession");
  }

  /** Turns {@code new JavaSparkContext(args)} into {@code new JavaSparkContext(context(args))}. */
  private static void shareContext(MethodNode method) {
    Type context = Type.getType(SparkContext.class);
    for (AbstractInsnNode instruction : method.instructions.toArray()) {
      if (instruction instanceof MethodInsnNode call
          && call.owner.equals(JAVA_CONTEXT)
          && call.name.equals("<init>")
          && CONTEXT_CONSTRUCTORS.contains(call.desc)) {
        String factory = Type.getMethodDescriptor(context, Type.getArgumentTypes(call.desc));
        method.instructions.insertBefore(
            call,
            new MethodInsnNode(
                Opcodes.INVOKESTATIC,
                Type.getInternalName(SparkCallRedirects.class),
                "context",
                factory));
        call.desc = Type.getMethodDescriptor(Type.VOID_TYPE, context);
      }
    }
  }
}
