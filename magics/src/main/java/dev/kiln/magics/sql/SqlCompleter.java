package dev.kiln.magics.sql;

import dev.kiln.kernel.cell.Code;
import dev.kiln.kernel.cell.Completions;
import dev.kiln.spark.catalog.internal.CatalogNames;
import dev.kiln.spark.session.Jobs;
import dev.kiln.spark.session.NotebookSession;
import dev.kiln.spark.sql.internal.SqlText;
import dev.kiln.spark.udfs.internal.RegisteredFunctions;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Completes SQL from the catalog. It starts no job: what would need one is left out. */
public final class SqlCompleter {
  private static final Logger LOG = LoggerFactory.getLogger(SqlCompleter.class);
  private static final Pattern TABLE_KEYWORD =
      Pattern.compile(
          "(?i)\\b(from|join|into|update|table|describe|desc|history|optimize|using)\\s+$");
  private static final Pattern TABLE_USE =
      Pattern.compile(
          "(?i)\\b(?:from|join|into|update|table|using)\\s+([\\w.]+)(?=(?:\\s+(?:as\\s+)?(\\w+))?)");

  private final NotebookSession spark;

  public SqlCompleter(NotebookSession spark) {
    this.spark = spark;
  }

  public Completions complete(Code typed) {
    String text = typed.text();
    int start = text.length();
    while (start > 0
        && (Character.isJavaIdentifierPart(text.charAt(start - 1))
            || text.charAt(start - 1) == '.')) {
      start--;
    }
    Code dotted = typed.from(start);
    if (TABLE_KEYWORD.matcher(text.substring(Math.max(0, start - 100), start)).find()) {
      return completeTable(dotted);
    }
    int dot = dotted.text().lastIndexOf('.');
    String qualifier = dotted.text().substring(0, Math.max(0, dot));
    Code word = dotted.from(dot + 1);
    // The FROM clause is often after the cursor.
    Stream<String> columns =
        TABLE_USE
            .matcher(typed.cell().text())
            .results()
            .filter(
                use ->
                    dot < 0
                        || qualifier.equalsIgnoreCase(use.group(1))
                        || qualifier.equalsIgnoreCase(use.group(2)))
            .flatMap(use -> columnsOf(use.group(1)))
            .map(name -> name.matches("\\w+") ? name : SqlText.quoteName(name));
    if (dot >= 0) {
      return Completions.of(word, columns);
    }
    boolean lowerCase = word.text().chars().anyMatch(Character::isLowerCase);
    Stream<String> keywords =
        SqlText.keywords().stream()
            .map(keyword -> lowerCase ? keyword.toLowerCase(Locale.ROOT) : keyword);
    Stream<String> functions =
        ask(RegisteredFunctions::functionNames).filter(name -> name.matches("\\w+")).sorted();
    return Completions.of(word, Stream.of(columns, keywords, functions).flatMap(names -> names));
  }

  /** Completes the last part of a dotted table name. */
  public Completions completeTable(Code dotted) {
    List<String> parts = List.of(dotted.text().split("\\.", -1));
    List<String> parent = parts.subList(0, parts.size() - 1);
    Stream<String> tables = ask(session -> CatalogNames.tableNames(session, parent));
    Stream<String> namespaces =
        parent.size() > 1
            ? Stream.empty()
            : ask(session -> CatalogNames.namespaceNames(session, parent));
    return Completions.of(
        dotted.from(dotted.text().lastIndexOf('.') + 1), Stream.concat(tables, namespaces));
  }

  public Stream<String> columnsOf(String table) {
    return ask(session -> List.of(session.table(table).columns()));
  }

  private Stream<String> ask(Function<SparkSession, List<String>> question) {
    try {
      SparkSession session = spark.runtime().await();
      return Jobs.forbidden(session.sparkContext(), () -> question.apply(session)).stream();
    } catch (Exception e) {
      LOG.debug("The catalog has no answer for a half-typed name", e);
      return Stream.empty();
    }
  }
}
