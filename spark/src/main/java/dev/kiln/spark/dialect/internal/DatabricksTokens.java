package dev.kiln.spark.dialect.internal;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.antlr.v4.runtime.CommonToken;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.misc.Interval;
import org.apache.spark.sql.catalyst.parser.SqlBaseParser;

/**
 * Spark's grammar can't be extended, so Databricks' clauses reach it as the tokens of clauses that
 * it has. The text stays as it is, for views to store and for errors to point at. {@link
 * DatabricksAstBuilder} knows the stand-ins by their class.
 */
final class DatabricksTokens {
  /** A token that isn't in the text. It has the place of the one that it stands for. */
  static class StandIn extends CommonToken {
    private static final long serialVersionUID = 1L;

    StandIn(Token place, int type, String text) {
      super(place);
      setType(type);
      setText(text);
    }
  }

  /** The name of the window that stands for a QUALIFY. */
  static final class QualifyWindow extends StandIn {
    private static final long serialVersionUID = 1L;

    /** Windows are allowed in more places, where Spark would pass over one that isn't used. */
    boolean isTaken;

    QualifyWindow(Token place) {
      super(place, SqlBaseParser.IDENTIFIER, "kiln_qualify");
    }
  }

  /** The name of a table whose rows are a command's result. */
  static final class CommandTable extends StandIn {
    private static final long serialVersionUID = 1L;

    CommandTable(Token first, Token last) {
      super(first, SqlBaseParser.IDENTIFIER, "command");
      setStopIndex(last.getStopIndex());
    }

    String command() {
      return getInputStream().getText(Interval.of(getStartIndex(), getStopIndex()));
    }
  }

  private static final Pattern BEFORE_OPERAND =
      Pattern.compile(
          "SELECT|DISTINCT|FROM|JOIN|WHERE|ON|BY|HAVING|QUALIFY|AS|AND|OR|NOT|IN|IS|[IR]?LIKE|BETWEEN|CASE|WHEN|THEN|ELSE"
              + "|INTO|TABLE|VIEW|SET|WITH|[\\p{Punct}&&[^)\\]'\"`_?]]+");
  private static final Pattern AFTER_NAME =
      Pattern.compile("FROM|WHERE|ON|USING|JOIN|INNER|CROSS|FULL|AS|GROUP|HAVING|QUALIFY|[,.=]");
  private static final Pattern AFTER_QUALIFY =
      Pattern.compile(
          "ORDER|CLUSTER|DISTRIBUTE|SORT|LIMIT|OFFSET|WINDOW|UNION|INTERSECT|EXCEPT|MINUS|\\|>|[);]|<EOF>");
  private static final Pattern TIMESTAMP =
      Pattern.compile("(\\d{4})(\\d\\d)(\\d\\d)(\\d\\d)(\\d\\d)(\\d\\d)(\\d{3})");

  private final List<Token> tokens;

  private DatabricksTokens(List<Token> all) {
    tokens =
        new ArrayList<>(
            all.stream().filter(token -> token.getChannel() == Token.DEFAULT_CHANNEL).toList());
  }

  /** Takes all the tokens of a text, to its end. */
  static List<Token> adapt(List<Token> all) {
    DatabricksTokens statement = new DatabricksTokens(all);
    // From the end, so that a change moves no token that is yet to be looked at.
    for (int at = statement.tokens.size() - 2; at >= 0; at--) {
      statement.adaptAt(at);
    }
    return statement.tokens;
  }

  /** The timestamp that Databricks writes as {@code yyyyMMddHHmmssSSS}, in SQL's spelling. */
  static Optional<String> timestampOf(String digits) {
    return Optional.of(TIMESTAMP.matcher(digits))
        .filter(Matcher::matches)
        .map(parts -> parts.replaceFirst("$1-$2-$3 $4:$5:$6.$7"));
  }

  private void adaptAt(int at) {
    switch (word(at)) {
      case "QUALIFY" -> qualify(at);
      case "@" -> timeTravel(at);
      case "*" -> everyElement(at);
      case "DESC", "DESCRIBE", "SHOW" -> commandAsTable(at);
      case "USE" -> useCatalog(at);
      default -> {}
    }
  }

  /** Becomes {@code WINDOW qualify AS (PARTITION BY condition)}, which stands at the same place. */
  private void qualify(int at) {
    if (!followsOperand(at)
        || AFTER_NAME.matcher(word(at + 1)).matches()
        || word(at + 1).matches("[);]|<EOF>")) {
      return;
    }
    int end = at + 1;
    while (!word(end).equals("<EOF>")
        && !(AFTER_QUALIFY.matcher(word(end)).matches() && followsOperand(end))) {
      end = word(end).equals("(") ? Math.min(closing(end) + 1, tokens.size() - 1) : end + 1;
    }
    if (word(end).equals("WINDOW")) {
      replace(end, end + 1, new StandIn(tokens.get(end), SqlBaseParser.COMMA, ","));
    }
    tokens.add(end, new StandIn(tokens.get(end - 1), SqlBaseParser.RIGHT_PAREN, ")"));
    Token place = tokens.get(at);
    replace(
        at,
        at + 1,
        followsWindowClause(at)
            ? new StandIn(place, SqlBaseParser.COMMA, ",")
            : keyword(place, "WINDOW"),
        new QualifyWindow(place),
        keyword(place, "AS"),
        new StandIn(place, SqlBaseParser.LEFT_PAREN, "("),
        keyword(place, "PARTITION"),
        keyword(place, "BY"));
  }

  private void timeTravel(int at) {
    Token place = tokens.get(at + 1);
    Optional<String> timestamp = timestampOf(word(at + 1));
    if (timestamp.isPresent() || word(at + 1).matches("V\\d+")) {
      replace(
          at,
          at + 2,
          keyword(place, timestamp.isPresent() ? "TIMESTAMP" : "VERSION"),
          keyword(place, "AS"),
          keyword(place, "OF"),
          timestamp.isPresent()
              ? new StandIn(place, SqlBaseParser.STRING_LITERAL, "'" + timestamp.get() + "'")
              : new StandIn(place, SqlBaseParser.INTEGER_VALUE, word(at + 1).substring(1)));
    }
  }

  /** {@code [*]} in a JSON path passes for an index. */
  private void everyElement(int at) {
    if (!word(at - 1).equals("[") || !word(at + 1).equals("]")) {
      return;
    }
    int start = at;
    while (start > 0 && !word(start).matches("[:(,]|SELECT")) {
      start--;
    }
    if (word(start).equals(":")) {
      replace(at, at + 1, new StandIn(tokens.get(at), SqlBaseParser.INTEGER_VALUE, "*"));
    }
  }

  /** {@code FROM (DESCRIBE ...)} becomes {@code FROM (TABLE command)}. */
  private void commandAsTable(int at) {
    if (word(at - 1).equals("(")
        && word(at - 2).matches("FROM|JOIN|AS")
        && !word(at + 1).matches("[),]")) {
      int end = closing(at - 1);
      replace(
          at,
          end,
          keyword(tokens.get(at), "TABLE"),
          new CommandTable(tokens.get(at), tokens.get(end - 1)));
    }
  }

  private void useCatalog(int at) {
    if (at == 0 && word(1).equals("CATALOG")) {
      replace(0, 1, keyword(tokens.get(0), "SET"));
    }
  }

  private boolean followsOperand(int at) {
    return at > 0 && !BEFORE_OPERAND.matcher(word(at - 1)).matches();
  }

  private boolean followsWindowClause(int end) {
    int depth = 0;
    for (int at = end - 1; at > 0 && (depth > 0 || !word(at).equals("SELECT")); at--) {
      depth -= nesting(at);
      if (depth == 0
          && word(at).equals("WINDOW")
          && word(at + 2).equals("AS")
          && followsOperand(at)) {
        return true;
      }
    }
    return false;
  }

  /** The bracket that closes one, or else the end of the text. */
  private int closing(int opening) {
    int at = opening;
    for (int depth = 1; depth > 0 && at < tokens.size() - 1; depth += nesting(at)) {
      at++;
    }
    return at;
  }

  private int nesting(int at) {
    return switch (word(at)) {
      case "(" -> 1;
      case ")" -> -1;
      default -> 0;
    };
  }

  private String word(int at) {
    return at < 0 || at >= tokens.size() ? "" : tokens.get(at).getText().toUpperCase(Locale.ROOT);
  }

  private void replace(int from, int to, Token... standIns) {
    tokens.subList(from, to).clear();
    tokens.addAll(from, List.of(standIns));
  }

  private static Token keyword(Token place, String word) {
    int type =
        IntStream.rangeClosed(1, SqlBaseParser.VOCABULARY.getMaxTokenType())
            .filter(each -> word.equals(SqlBaseParser.VOCABULARY.getSymbolicName(each)))
            .findFirst()
            .orElseThrow();
    return new StandIn(place, type, word);
  }
}
