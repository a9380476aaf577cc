package dev.kiln.spark.dialect.internal;

import static java.util.stream.Collectors.joining;

import dev.kiln.spark.dialect.DatabricksOnly;
import dev.kiln.spark.interop.internal.Scala;
import dev.kiln.spark.sql.internal.SqlText;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.ListTokenSource;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.parser.SqlBaseParser;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.SparkSqlAstBuilder;
import org.apache.spark.sql.execution.SparkSqlParser;
import scala.Function1;
import scala.collection.immutable.Seq;

/**
 * Spark's parser with Databricks' additions. It tries those only where Spark's grammar fails, so
 * that Spark's own SQL keeps its meaning.
 */
final class DatabricksParser extends SparkSqlParser {
  private final DatabricksAstBuilder builder;

  DatabricksParser(SparkSession session) {
    builder = new DatabricksAstBuilder(session);
  }

  @Override
  public SparkSqlAstBuilder astBuilder() {
    return builder;
  }

  @Override
  public <T> T parse(String sql, Function1<SqlBaseParser, T> rule) {
    if (hasStarAsIndex(sql)) {
      return parseWhole(sql, rule);
    }
    try {
      return super.parse(sql, rule);
    } catch (Exception e) {
      // Scala doesn't declare it.
      if (!(e instanceof ParseException)) {
        throw e;
      }
      return parseWhole(sql, rule);
    }
  }

  @Override
  public LogicalPlan parsePlan(String sql) {
    try {
      return super.parsePlan(sql);
    } catch (Exception e) {
      if (e instanceof ParseException) {
        for (DatabricksOnly missing : DatabricksOnly.usedIn(sql)) {
          throw new UnsupportedOperationException(missing.explanation());
        }
        Optional<LogicalPlan> own =
            parseAdapted(
                sql,
                parser ->
                    new OwnStatements(parser, builder).read().map(plan -> checked(plan, parser)));
        if (own.isPresent()) {
          return own.get();
        }
      }
      throw e;
    }
  }

  /** For {@code spark.table("t@v1")}: the suffix stays in the name, for {@link VersionSuffix}. */
  @Override
  public Seq<String> parseMultipartIdentifier(String name) {
    Matcher suffix = VersionSuffix.PATTERN.matcher(name);
    if (!suffix.matches()) {
      return super.parseMultipartIdentifier(name);
    }
    List<String> parts =
        new ArrayList<>(Scala.list(super.parseMultipartIdentifier(suffix.group(1))));
    parts.add(parts.remove(parts.size() - 1) + "@" + suffix.group(2));
    return Scala.seq(parts);
  }

  private <T> T parseWhole(String sql, Function1<SqlBaseParser, T> rule) {
    return parseAdapted(sql, parser -> checked(rule.apply(parser), parser));
  }

  private static <T> T checked(T parsed, SqlBaseParser parser) {
    if (((CommonTokenStream) parser.getTokenStream())
        .getTokens().stream()
            .anyMatch(
                token -> token instanceof DatabricksTokens.QualifyWindow name && !name.isTaken)) {
      throw new IllegalArgumentException(
          "QUALIFY belongs to a SELECT ... FROM, after HAVING and before ORDER BY.");
    }
    return parsed;
  }

  private <T> T parseAdapted(String sql, Function1<SqlBaseParser, T> rule) {
    return super.parse(
        sql,
        parser -> {
          // Spark calls this twice if its quicker way of parsing fails.
          if (!(parser.getTokenStream().getTokenSource() instanceof ListTokenSource)) {
            CommonTokenStream lexed = (CommonTokenStream) parser.getTokenStream();
            lexed.fill();
            parser.setTokenStream(
                new CommonTokenStream(
                    new ListTokenSource(DatabricksTokens.adapt(lexed.getTokens()))));
          }
          return rule.apply(parser);
        });
  }

  /** Spark's grammar takes that, and only its analyzer refuses it. */
  private static boolean hasStarAsIndex(String sql) {
    return sql.contains("[*]")
        && SqlText.tokens(sql).stream()
            .map(token -> token.kind() == SqlText.Kind.OTHER ? token.text() : " ")
            .collect(joining())
            .contains("[*]");
  }
}
