package dev.kiln.spark.session.internal;

import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkEnv;
import org.apache.spark.scheduler.SparkListenerEvent;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.UDFRegistration;
import org.apache.spark.sql.catalyst.analysis.FunctionRegistry;
import org.apache.spark.sql.execution.ui.SparkListenerSQLExecutionEnd;

/** The parts of a session that Spark's public API doesn't show. */
public final class SessionParts {
  private SessionParts() {}

  /** Whether an object is part of the session's machinery rather than of one query. */
  public static boolean isSessionWide(Object value) {
    return value instanceof SparkSession
        || value instanceof SparkContext
        || value instanceof SparkEnv
        || value instanceof UDFRegistration
        || value instanceof FunctionRegistry
        || value instanceof Configuration;
  }

  /**
   * The id of a query's execution, if this event says that its caller is no longer waiting for it.
   */
  public static Optional<String> endedQuery(SparkListenerEvent event) {
    return event instanceof SparkListenerSQLExecutionEnd end
        ? Optional.of(String.valueOf(end.executionId()))
        : Optional.empty();
  }

  /** Forgets a session's temporary views, and leaves the global ones and what is cached. */
  public static void clearTemporaryViews(SparkSession session) {
    session.sessionState().catalog().clearTempTables();
  }
}
