package dev.kiln.workspace.completion;

import dev.kiln.kernel.cell.Code;
import dev.kiln.kernel.cell.Completions;
import dev.kiln.kernel.definitions.Variable;
import dev.kiln.kernel.eval.JavaEvaluator;
import dev.kiln.kernel.source.JavaText;
import dev.kiln.magics.fs.PathCompleter;
import dev.kiln.magics.sql.SqlCompleter;
import dev.kiln.spark.session.NotebookSession;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;

/** Completes inside a Java string: a path, SQL, a table or a column, by what surrounds it. */
public final class LiteralCompleter {
  private static final Pattern SQL_CALL = Pattern.compile("\\bsql\\s*\\(\\s*\"+$");
  private static final Pattern TABLE_CALL =
      Pattern.compile("\\b(table|saveAsTable|insertInto|writeTo)\\s*\\(\\s*\"$");
  private static final Pattern NAMED_TABLE = Pattern.compile("\\btable\\s*\\(\\s*\"([^\"]+)\"");

  private final JavaEvaluator java;
  private final NotebookSession session;
  private final PathCompleter paths;
  private final SqlCompleter sql;

  public LiteralCompleter(
      JavaEvaluator java, NotebookSession session, PathCompleter paths, SqlCompleter sql) {
    this.session = session;
    this.java = java;
    this.paths = paths;
    this.sql = sql;
  }

  public Completions complete(Code before, Code literal) {
    String text = before.text();
    String statement = text.substring(JavaText.masked(text).lastIndexOf(';') + 1);
    if (SQL_CALL.matcher(statement).find()) {
      return sql.complete(literal);
    }
    if (TABLE_CALL.matcher(statement).find()) {
      return sql.completeTable(literal);
    }
    if (literal.text().matches("(/|dbfs:/|file:/).*")) {
      return paths.complete(literal);
    }
    return Completions.of(literal, columnsFor(statement));
  }

  /** The columns of the Datasets that a statement names, or of all if it names none. */
  private Stream<String> columnsFor(String statement) {
    Map<String, Dataset<?>> datasets = new LinkedHashMap<>();
    for (Variable variable : java.variables()) {
      if (variable.value() instanceof Dataset<?> data) {
        datasets.put(variable.name(), data);
      }
    }
    Optional.ofNullable(session.lastResult()).ifPresent(last -> datasets.put("_sqldf", last));
    Set<String> named = new HashSet<>(Arrays.asList(JavaText.masked(statement).split("\\W+")));
    List<String> tables =
        NAMED_TABLE.matcher(statement).results().map(call -> call.group(1)).toList();
    boolean namesAny = !tables.isEmpty() || !Collections.disjoint(named, datasets.keySet());
    if (namesAny) {
      datasets.keySet().retainAll(named);
    } else if (!named.contains("col") && !named.contains("column")) {
      return Stream.empty();
    }
    return Stream.concat(
        datasets.values().stream().flatMap(data -> Arrays.stream(data.columns())),
        tables.stream().flatMap(sql::columnsOf));
  }
}
