package dev.kiln.spark.dialect.internal;

import dev.kiln.spark.sql.internal.SqlText;
import io.delta.sql.parser.DeltaSqlParser;
import java.util.Optional;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.catalyst.parser.ParserInterface;
import org.apache.spark.sql.catalyst.parser.extensions.IcebergSparkSqlExtensionsParser;

/**
 * Parses SQL as a session would, with Databricks', Delta's and Iceberg's statements, but without
 * one.
 */
public final class SqlSyntax {
  private SqlSyntax() {}

  @SuppressWarnings("NullAway") // The session is only for running what is parsed.
  public static Optional<Exception> errorIn(String statement) {
    if (SqlText.parses(statement)) {
      return Optional.empty();
    }
    ParserInterface parser = new DeltaSqlParser(new DatabricksParser(null));
    // Iceberg's parser asks for the session whenever a statement is not its own.
    return failureOf(parser, statement)
        .filter(
            e ->
                e instanceof AnalysisException
                    || e instanceof UnsupportedOperationException
                    || e instanceof IllegalArgumentException)
        .filter(e -> failureOf(new IcebergSparkSqlExtensionsParser(parser), statement).isPresent());
  }

  private static Optional<Exception> failureOf(ParserInterface parser, String statement) {
    try {
      parser.parsePlan(statement);
      return Optional.empty();
    } catch (Exception e) {
      return Optional.of(e);
    }
  }
}
