package dev.kiln.magics.sql;

import dev.kiln.display.Display;
import dev.kiln.kernel.Magic;
import dev.kiln.kernel.cell.Code;
import dev.kiln.kernel.cell.Completions;
import dev.kiln.kernel.cell.FailedAt;
import dev.kiln.kernel.cell.Interruption;
import dev.kiln.kernel.output.MimeBundle;
import dev.kiln.magics.dbutils.Widgets;
import dev.kiln.spark.session.NotebookSession;
import dev.kiln.spark.sql.internal.SqlText;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import scala.jdk.javaapi.OptionConverters;

/** {@code %sql}: runs statements in turn, and stops at the first that fails. */
public record SqlMagic(
    NotebookSession spark, Widgets widgets, Display display, SqlCompleter completer)
    implements Magic {
  @Override
  public String name() {
    return "sql";
  }

  @Override
  public String usage() {
    return "%sql STATEMENTS  runs Spark SQL and shows each result; the last is _sqldf; :name is a widget";
  }

  @Override
  public Optional<MimeBundle> run(Code body) throws IOException, InterruptedException {
    SparkSession session = spark.awaitFor(body.callSite());
    List<SqlStatement> statements = SqlStatement.split(body.text());
    boolean endedInTable = statements.isEmpty();
    for (SqlStatement statement : statements) {
      Interruption.check();
      try {
        endedInTable = run(session, statement);
      } catch (Exception e) {
        throw new FailedAt(body.at(positionOf(e, statement)), e);
      }
    }
    return endedInTable ? Optional.empty() : Optional.of(MimeBundle.text("OK"));
  }

  @Override
  public Completions complete(Code typed) {
    return completer.complete(typed);
  }

  /** Whether the statement had a table to show. */
  private boolean run(SparkSession session, SqlStatement statement) {
    if (WidgetStatements.run(statement, widgets, choices -> query(session, choices))) {
      return false;
    }
    Dataset<Row> result = query(session, statement);
    if (result.schema().isEmpty()) {
      return false;
    }
    spark.setLastResult(result);
    display.show(result, Display.DEFAULT_ROWS);
    return true;
  }

  private Dataset<Row> query(SparkSession session, SqlStatement statement) {
    Map<String, String> values = widgets.values();
    values.keySet().stream()
        .filter(
            name -> statement.text().matches("(?s).*[:{$`'\"]" + Pattern.quote(name) + "(?!\\w).*"))
        .forEach(widgets::noteUse);
    String sql =
        new Substitution(values, key -> OptionConverters.toJava(session.conf().getOption(key)))
            .apply(statement);
    Map<String, Object> bound = new HashMap<>(values);
    bound
        .keySet()
        .removeIf(
            name -> !sql.contains(":" + name) && !sql.contains(":" + SqlText.quoteName(name)));
    return session.sql(sql, bound);
  }

  /** The start of the line that Spark blames, or else of the statement. */
  private static int positionOf(Exception failure, SqlStatement statement) {
    int line =
        failure instanceof AnalysisException analysis && analysis.line().isDefined()
            ? (Integer) analysis.line().get()
            : 1;
    int position = statement.start();
    for (int i = 1; i < line; i++) {
      int next = statement.cell().indexOf('\n', position) + 1;
      position = next == 0 || next >= statement.end() ? position : next;
    }
    return position;
  }
}
