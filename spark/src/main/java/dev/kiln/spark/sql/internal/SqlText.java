package dev.kiln.spark.sql.internal;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.antlr.v4.runtime.CharStreams;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.parser.SqlBaseLexer;
import org.apache.spark.sql.catalyst.parser.UpperCaseCharStream;
import org.apache.spark.sql.execution.SparkSqlParser;

/** SQL as Spark's own lexer and parser see it. */
public final class SqlText {
  public enum Kind {
    STRING,
    QUOTED_NAME,
    COMMENT,
    SEMICOLON,
    OTHER
  }

  /** A token and its place, in UTF-16 units. Blanks make none. */
  public record Token(Kind kind, String text, int start, int end) {
    public boolean is(String word) {
      return kind == Kind.OTHER && text.equalsIgnoreCase(word);
    }
  }

  private SqlText() {}

  public static List<Token> tokens(String sql) {
    SqlBaseLexer lexer = new SqlBaseLexer(new UpperCaseCharStream(CharStreams.fromString(sql)));
    lexer.removeErrorListeners();
    List<Token> tokens = new ArrayList<>();
    int offset = 0;
    int codePoints = 0;
    for (var token = lexer.nextToken();
        token.getType() != SqlBaseLexer.EOF;
        token = lexer.nextToken()) {
      int start = sql.offsetByCodePoints(offset, token.getStartIndex() - codePoints);
      codePoints = token.getStopIndex() + 1;
      offset = sql.offsetByCodePoints(start, codePoints - token.getStartIndex());
      if (token.getType() != SqlBaseLexer.WS) {
        // An unclosed comment stays in its statement, for the parser to report.
        Kind kind = lexer.has_unclosed_bracketed_comment ? Kind.OTHER : kindOf(token.getType());
        tokens.add(new Token(kind, sql.substring(start, offset), start, offset));
      }
    }
    return tokens;
  }

  /** Whether the text is one whole statement or script. */
  public static boolean parses(String sql) {
    try {
      new SparkSqlParser().parsePlan(sql);
      return true;
    } catch (Exception e) {
      // Scala doesn't declare it. Other complaints are about a text that did parse.
      return !(e instanceof ParseException);
    }
  }

  public static List<String> keywords() {
    return IntStream.rangeClosed(1, SqlBaseLexer.VOCABULARY.getMaxTokenType())
        .mapToObj(SqlBaseLexer.VOCABULARY::getLiteralName)
        .filter(literal -> literal != null && literal.matches("'[A-Z_]+'"))
        .map(literal -> literal.replace("'", ""))
        .toList();
  }

  public static String quoteName(String name) {
    return "`" + name.replace("`", "``") + "`";
  }

  /** The text that a string token stands for. */
  public static String valueOf(Token string) {
    return org.apache.spark.sql.catalyst.parser.ParserUtils.unescapeSQLString(string.text(), false);
  }

  private static Kind kindOf(int type) {
    return switch (type) {
      case SqlBaseLexer.STRING_LITERAL, SqlBaseLexer.DOUBLEQUOTED_STRING -> Kind.STRING;
      case SqlBaseLexer.BACKQUOTED_IDENTIFIER -> Kind.QUOTED_NAME;
      case SqlBaseLexer.SIMPLE_COMMENT, SqlBaseLexer.BRACKETED_COMMENT -> Kind.COMMENT;
      case SqlBaseLexer.SEMICOLON -> Kind.SEMICOLON;
      default -> Kind.OTHER;
    };
  }
}
