package dev.kiln.spark.internal;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkEnv;
import org.apache.spark.internal.config.ConfigEntry;
import org.apache.spark.scheduler.SparkListenerEvent;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.UDFRegistration;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.analysis.FunctionRegistry;
import org.apache.spark.sql.catalyst.analysis.FunctionRegistry$;
import org.apache.spark.sql.execution.streaming.OneTimeTrigger$;
import org.apache.spark.sql.execution.streaming.runtime.StreamExecution;
import org.apache.spark.sql.execution.ui.SparkListenerSQLExecutionEnd;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.Trigger;
import org.apache.spark.util.UninterruptibleThread;
import scala.jdk.javaapi.CollectionConverters;

/** Small facts that Spark's public API doesn't give. */
public final class Internals {
  private Internals() {}

  /** True on every task thread and on few others. Costs next to nothing. */
  public static boolean mayBeTaskThread() {
    return Thread.currentThread() instanceof UninterruptibleThread;
  }

  public static Map<String, String> optionsOf(SparkSession.Builder builder) {
    return new TreeMap<>(CollectionConverters.asJava(builder.options()));
  }

  /** Whether Spark knows the setting as one that is read once, at start. */
  public static boolean isReadAtStart(String key) {
    return SQLConf.isStaticConfigKey(key)
        || (ConfigEntry.findEntry(key) != null && !new SQLConf().isModifiable(key));
  }

  public static Optional<String> defaultOf(String key) {
    return Optional.ofNullable(ConfigEntry.findEntry(key)).map(ConfigEntry::defaultValueString);
  }

  /** The names of all SQL functions that need no database, found without the metastore. */
  public static List<String> functionNames(SparkSession session) {
    return Scala.list(session.sessionState().functionRegistry().listFunction()).stream()
        .map(FunctionIdentifier::funcName)
        .toList();
  }

  /** For each function that the user registered, an object that holds its code. */
  public static Map<String, Object> registeredFunctions(SparkSession session) {
    FunctionRegistry registry = session.sessionState().functionRegistry();
    FunctionRegistry builtIn = FunctionRegistry$.MODULE$.builtin();
    Map<String, Object> functions = new TreeMap<>();
    for (FunctionIdentifier name : Scala.list(registry.listFunction())) {
      var builder = registry.lookupFunctionBuilder(name);
      if (!builder.equals(builtIn.lookupFunctionBuilder(name))) {
        functions.put(name.funcName(), builder);
      }
    }
    return functions;
  }

  /** Whether an object is part of the session's machinery rather than of one query. */
  public static boolean isSessionWide(Object value) {
    return value instanceof SparkSession
        || value instanceof SparkContext
        || value instanceof SparkEnv
        || value instanceof UDFRegistration
        || value instanceof FunctionRegistry
        || value instanceof Configuration;
  }

  /** The tables and views of a database, by name only: the public listing loads each table. */
  public static List<String> tableNames(SparkSession session, List<String> namespace) {
    String in =
        namespace.isEmpty()
            ? ""
            : " IN " + namespace.stream().map(SqlText::quoteName).collect(joining("."));
    return column(session, "SHOW TABLES" + in, 1);
  }

  public static boolean isTemporaryView(SparkSession session, String name) {
    return session.sessionState().catalog().getRawTempView(name).isDefined();
  }

  public static List<String> namespaceNames(SparkSession session, List<String> parent) {
    return column(
        session,
        "SHOW NAMESPACES" + (parent.isEmpty() ? "" : " IN " + SqlText.quoteName(parent.get(0))),
        0);
  }

  /** A command's rows are on the driver already, so collecting them starts no job. */
  private static List<String> column(SparkSession session, String command, int index) {
    return session.sql(command).collectAsList().stream().map(row -> row.getString(index)).toList();
  }

  /** A running stream of any of the application's sessions. */
  public static Optional<StreamingQuery> activeStream(SparkSession session, UUID id) {
    return Optional.ofNullable(session.sharedState().activeStreamingQueries().get(id));
  }

  /** For a query from {@link #activeStream}: whether its trigger is AvailableNow or Once. */
  public static boolean endsByItself(StreamingQuery query) {
    Trigger trigger = ((StreamExecution) query).trigger();
    return trigger.equals(Trigger.AvailableNow()) || trigger instanceof OneTimeTrigger$;
  }

  /**
   * The id of a query's execution, if this event says that its caller is no longer waiting for it.
   */
  public static Optional<String> endedQuery(SparkListenerEvent event) {
    return event instanceof SparkListenerSQLExecutionEnd end
        ? Optional.of(String.valueOf(end.executionId()))
        : Optional.empty();
  }
}
