package dev.kiln.magics.sql;

import dev.kiln.spark.sql.internal.SqlText;
import dev.kiln.spark.sql.internal.SqlText.Token;
import java.util.ArrayList;
import java.util.List;

/**
 * One statement of a {@code %sql} cell.
 *
 * @param tokens from its first word to its last, comments between included, placed in the cell
 */
record SqlStatement(String cell, List<Token> tokens) {
  /** Cuts a cell at the semicolons that Spark's lexer finds, but not inside BEGIN ... END. */
  static List<SqlStatement> split(String cell) {
    List<Token> all = SqlText.tokens(cell);
    List<SqlStatement> statements = new ArrayList<>();
    int start = 0;
    while (start < all.size()) {
      SqlText.Kind first = all.get(start).kind();
      if (first == SqlText.Kind.COMMENT || first == SqlText.Kind.SEMICOLON) {
        start++;
        continue;
      }
      int end = nextSemicolon(all, start);
      SqlStatement statement = of(cell, all, start, end);
      while (statement.isOpenScript() && end < all.size()) {
        end = nextSemicolon(all, end + 1);
        statement = of(cell, all, start, end);
      }
      statements.add(statement);
      start = end;
    }
    return statements;
  }

  int start() {
    return tokens.get(0).start();
  }

  int end() {
    return tokens.get(tokens.size() - 1).end();
  }

  String text() {
    return cell.substring(start(), end());
  }

  List<Token> words() {
    return tokens.stream().filter(token -> token.kind() != SqlText.Kind.COMMENT).toList();
  }

  /** BEGIN and END can be column names, and CASE has an END too, so Spark's parser is asked. */
  private boolean isOpenScript() {
    if (!tokens.get(0).is("BEGIN")) {
      return false;
    }
    return !tokens.get(tokens.size() - 1).is("END")
        || !SqlText.parses(text().replaceAll("\\$\\{[^}]*}", "x"));
  }

  private static SqlStatement of(String cell, List<Token> all, int start, int end) {
    int last = end;
    while (all.get(last - 1).kind() == SqlText.Kind.COMMENT) {
      last--;
    }
    return new SqlStatement(cell, all.subList(start, last));
  }

  private static int nextSemicolon(List<Token> tokens, int from) {
    int at = from;
    while (at < tokens.size() && tokens.get(at).kind() != SqlText.Kind.SEMICOLON) {
      at++;
    }
    return at;
  }
}
