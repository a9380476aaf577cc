package dev.kiln.magics.sql;

import dev.kiln.kernel.cell.CellFailure;
import dev.kiln.spark.sql.internal.SqlText;
import dev.kiln.spark.sql.internal.SqlText.Token;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Databricks' older ways to put a parameter in SQL: <code>${name}</code>, {@code $name} and {@code
 * getArgument("name")}. A value can never change the statement around it.
 */
final class Substitution {
  private static final Pattern REFERENCE =
      Pattern.compile("\\\\\\\\|\\\\?\\$(?:\\{([^{}]*)}|([A-Za-z_]\\w*))");
  private static final Pattern NAME_OR_NUMBER =
      Pattern.compile(
          "[\\p{L}\\p{N}_]++(\\.[\\p{L}\\p{N}_]++)*+|[+-]?(\\d++\\.?\\d*+|\\.\\d++)([eE][+-]?\\d++)?");

  private static final Pattern LITERAL = Pattern.compile("'[^'\\\\$]*+'|\"[^\"\\\\$]*+\"");

  private final Map<String, String> widgets;
  private final Function<String, Optional<String>> settings;

  Substitution(Map<String, String> widgets, Function<String, Optional<String>> settings) {
    this.widgets = widgets;
    this.settings = settings;
  }

  String apply(SqlStatement statement) {
    List<Token> tokens = statement.tokens();
    StringBuilder sql = new StringBuilder();
    int done = statement.start();
    for (int i = 0; i < tokens.size(); i++) {
      Token token = tokens.get(i);
      boolean isCall = isGetArgument(tokens, i);
      if (isCall
          || (token.kind() != SqlText.Kind.OTHER && token.kind() != SqlText.Kind.SEMICOLON)) {
        sql.append(replaceIn(statement.cell().substring(done, token.start()), this::bare));
        if (isCall) {
          sql.append('\'')
              .append(escaped(valueOf(SqlText.valueOf(tokens.get(i + 2)))))
              .append('\'');
          i += 3;
        } else {
          sql.append(quoted(token));
        }
        done = tokens.get(i).end();
      }
    }
    return sql.append(replaceIn(statement.cell().substring(done, statement.end()), this::bare))
        .toString();
  }

  private static boolean isGetArgument(List<Token> tokens, int at) {
    return at + 3 < tokens.size()
        && tokens.get(at).is("getArgument")
        && tokens.get(at + 1).is("(")
        && tokens.get(at + 2).kind() == SqlText.Kind.STRING
        && tokens.get(at + 3).is(")");
  }

  private String quoted(Token token) {
    String text = token.text();
    if (token.kind() == SqlText.Kind.COMMENT) {
      return text;
    }
    if (token.kind() == SqlText.Kind.QUOTED_NAME) {
      return replaceIn(
          text,
          (name, value) ->
              refuseIf(value.contains("${"), name, "in a quoted name", value.replace("`", "``")));
    }
    if (Character.toLowerCase(text.charAt(0)) == 'r') {
      return replaceIn(
          text,
          (name, value) ->
              refuseIf(
                  value.contains(text.substring(1, 2)) || value.contains("${"),
                  name,
                  "in a raw literal",
                  value));
    }
    // Spark makes its own pass for ${...}, and would turn what it doesn't know into nothing.
    return replaceIn(text, (name, value) -> escaped(value))
        .replaceAll("(?<!\\\\)((?:\\\\\\\\)*+)\\\\\\$\\{", "$1\\\\u0024{");
  }

  private String replaceIn(String text, BinaryOperator<String> write) {
    return REFERENCE
        .matcher(text)
        .replaceAll(
            reference -> {
              boolean braced = reference.group(1) != null;
              String name = reference.group(braced ? 1 : 2);
              boolean isText =
                  reference.group().startsWith("\\") || (!braced && !widgets.containsKey(name));
              return Matcher.quoteReplacement(
                  isText ? reference.group() : write.apply(name, valueOf(name)));
            });
  }

  private String bare(String name, String value) {
    // What SET a.b = 'text' leaves is that literal, quotes and all.
    boolean isSetLiteral = !widgets.containsKey(name) && LITERAL.matcher(value).matches();
    // The blank keeps a negative number after a minus sign from starting a comment.
    return refuseIf(
        !isSetLiteral && !NAME_OR_NUMBER.matcher(value).matches(),
        name,
        "outside quotes, where it must be a name or a number",
        value.startsWith("-") ? " " + value : value);
  }

  private static String refuseIf(boolean unsafe, String name, String where, String written) {
    if (unsafe) {
      throw new CellFailure(
          "ParameterError",
          """
          The value of ${%1$s} can't stand %2$s. As one text it is '${%1$s}'. \
          To look in a list, write array_contains(split('${%1$s}', ','), string(column))."""
              .formatted(name, where));
    }
    return written;
  }

  private static String escaped(String value) {
    return value
        .replace("\\", "\\\\")
        .replace("'", "\\'")
        .replace("\"", "\\\"")
        .replace("\n", "\\n")
        .replace("$", "\\u0024");
  }

  private String valueOf(String name) {
    return Optional.ofNullable(widgets.get(name))
        .or(
            () ->
                name.startsWith("env:")
                    ? Optional.ofNullable(System.getenv(name.substring("env:".length())))
                    : Optional.empty())
        .or(() -> settings.apply(name.replaceFirst("^(spark|sparkconf|hivevar|hiveconf):", "")))
        .orElseThrow(
            () ->
                new CellFailure(
                    "ParameterError",
                    "${"
                        + name
                        + "} is not defined: no widget or Spark setting has that name. The widgets are "
                        + widgets.keySet()));
  }
}
