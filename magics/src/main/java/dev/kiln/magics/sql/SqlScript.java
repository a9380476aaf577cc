package dev.kiln.magics.sql;

import dev.kiln.kernel.cell.Code;
import dev.kiln.kernel.cell.FailedAt;
import dev.kiln.kernel.cell.Interruption;
import dev.kiln.kernel.cell.Location;
import dev.kiln.magics.dbutils.Widgets;
import dev.kiln.spark.dialect.internal.SqlSyntax;
import dev.kiln.spark.sql.internal.SqlText;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;
import scala.jdk.javaapi.OptionConverters;

/**
 * The statements of a {@code %sql} cell, in a notebook or in a job.
 *
 * @param show is given each query's result
 */
public record SqlScript(
    SparkSession session,
    Widgets widgets,
    Map<String, @Nullable Object> variables,
    Consumer<Dataset<Row>> show) {
  /**
   * Runs statements in turn, and stops at the first that fails. Tells whether the last had nothing
   * to show.
   */
  public boolean run(Code body) throws InterruptedException {
    boolean endedInCommand = false;
    for (SqlStatement statement : SqlStatement.split(body.text())) {
      Interruption.check();
      try {
        endedInCommand = !run(statement);
      } catch (Exception e) {
        throw new FailedAt(body.at(positionOf(e, statement)), e);
      }
    }
    return endedInCommand;
  }

  /** The syntax errors, by their places. It needs no session. */
  public static Map<Location, String> syntaxErrorsIn(Code body) {
    Map<Location, String> errors = new LinkedHashMap<>();
    for (SqlStatement statement : SqlStatement.split(body.text())) {
      if (!WidgetStatements.isOne(statement)) {
        // What will be put in may be a name or a number.
        List<Exception> failures =
            Stream.of("x", "1")
                .map(
                    sample ->
                        SqlSyntax.errorIn(
                            statement.text().replaceAll("\\$\\{[^}]*}|\\$[A-Za-z_]\\w*", sample)))
                .takeWhile(Optional::isPresent)
                .map(Optional::orElseThrow)
                .toList();
        if (failures.size() == 2) {
          errors.put(
              body.at(positionOf(failures.get(0), statement)),
              String.valueOf(failures.get(0).getMessage())
                  .strip()
                  .lines()
                  .findFirst()
                  .orElse("")
                  .replaceFirst(" SQLSTATE.*", ""));
        }
      }
    }
    return errors;
  }

  /** Whether Spark's own grammar has all that the statements use. */
  public static boolean isPlain(String sql) {
    return SqlStatement.split(sql).stream()
        .allMatch(
            statement ->
                WidgetStatements.isOne(statement)
                    || (SqlText.parses(statement.text().replaceAll("\\$\\{[^}]*}", "x"))
                        && !SqlParameters.hasJsonPath(statement.text())));
  }

  private boolean run(SqlStatement statement) {
    if (WidgetStatements.run(statement, widgets, this::query)) {
      return false;
    }
    Dataset<Row> result = query(statement);
    if (!result.schema().isEmpty()) {
      show.accept(result);
    }
    return !result.schema().isEmpty();
  }

  private Dataset<Row> query(SqlStatement statement) {
    Map<String, String> values = widgets.values();
    Map<String, String> bound = widgets.valuesBeside(variables.keySet());
    values.keySet().stream()
        .filter(
            name ->
                bound.containsKey(name)
                    || statement
                        .text()
                        .matches("(?s).*[{$'\"]" + Pattern.quote(name) + "(?!\\w).*"))
        .filter(
            name -> statement.text().matches("(?s).*[:{$`'\"]" + Pattern.quote(name) + "(?!\\w).*"))
        .forEach(widgets::noteUse);
    String sql =
        new Substitution(values, key -> OptionConverters.toJava(session.conf().getOption(key)))
            .apply(statement);
    return new SqlParameters(sql, bound, variables).run(session);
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
