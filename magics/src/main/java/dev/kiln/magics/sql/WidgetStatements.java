package dev.kiln.magics.sql;

import dev.kiln.kernel.cell.CellFailure;
import dev.kiln.magics.dbutils.Widgets;
import dev.kiln.spark.sql.internal.SqlText;
import dev.kiln.spark.sql.internal.SqlText.Token;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** {@code CREATE WIDGET} and {@code REMOVE WIDGET}, which are Databricks' and not Spark's. */
final class WidgetStatements {
  private static final String FORMS =
      "Write CREATE WIDGET TEXT name DEFAULT 'value', CREATE WIDGET DROPDOWN name DEFAULT 'value' CHOICES query"
          + " (or COMBOBOX, MULTISELECT), or REMOVE WIDGET name.";

  /** One more than a widget may have, so that a long list is refused rather than cut. */
  private static final int CHOICES_FETCHED = 1025;

  private WidgetStatements() {}

  static boolean isOne(SqlStatement statement) {
    List<Token> words = statement.words();
    return words.size() >= 2
        && words.get(1).is("WIDGET")
        && (words.get(0).is("CREATE") || words.get(0).is("REMOVE"));
  }

  /** Carries the statement out if it is one of these. */
  static boolean run(
      SqlStatement statement, Widgets widgets, Function<SqlStatement, Dataset<Row>> query) {
    List<Token> words = statement.words();
    if (!isOne(statement)) {
      return false;
    }
    if (words.get(0).is("REMOVE")) {
      require(words.size() == 3);
      widgets.remove(valueOf(words.get(2)));
      return true;
    }
    require(words.size() >= 6 && words.get(4).is("DEFAULT"));
    String name = valueOf(words.get(3));
    String value = valueOf(words.get(5));
    if (words.get(2).is("TEXT")) {
      require(words.size() == 6);
      widgets.text(name, value);
      return true;
    }
    require(words.size() > 7 && words.get(6).is("CHOICES"));
    List<Token> tokens = statement.tokens();
    Dataset<Row> rows =
        query.apply(
            new SqlStatement(
                statement.cell(), tokens.subList(tokens.indexOf(words.get(7)), tokens.size())));
    List<String> choices =
        rows.takeAsList(CHOICES_FETCHED).stream().map(row -> String.valueOf(row.get(0))).toList();
    switch (words.get(2).text().toUpperCase(Locale.ROOT)) {
      case "DROPDOWN" -> widgets.dropdown(name, value, choices);
      case "COMBOBOX" -> widgets.combobox(name, value, choices);
      case "MULTISELECT" -> widgets.multiselect(name, value, choices);
      default -> require(false);
    }
    return true;
  }

  private static String valueOf(Token token) {
    return switch (token.kind()) {
      case STRING -> SqlText.valueOf(token);
      case QUOTED_NAME -> token.text().substring(1, token.text().length() - 1).replace("``", "`");
      default -> token.text();
    };
  }

  private static void require(boolean wellFormed) {
    if (!wellFormed) {
      throw new CellFailure("ParseError", FORMS);
    }
  }
}
