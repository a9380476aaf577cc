package dev.kiln.spark.dialect.internal;

import dev.kiln.spark.dialect.JsonPath;
import dev.kiln.spark.interop.internal.Plans;
import dev.kiln.spark.interop.internal.Scala;
import java.util.List;
import java.util.stream.Stream;
import org.antlr.v4.runtime.ParserRuleContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.parser.ParserUtils;
import org.apache.spark.sql.catalyst.parser.SqlBaseParser;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.SparkSqlAstBuilder;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;
import scala.collection.immutable.Seq;

/** Makes the plans of Databricks' clauses, which {@link DatabricksTokens} has let through. */
final class DatabricksAstBuilder extends SparkSqlAstBuilder {
  private final SparkSession session;

  DatabricksAstBuilder(SparkSession session) {
    this.session = session;
  }

  @Override
  public LogicalPlan visitRegularQuerySpecification(
      SqlBaseParser.RegularQuerySpecificationContext query) {
    LogicalPlan select = super.visitRegularQuerySpecification(query);
    return qualifyIn(query.windowClause())
        .findFirst()
        .map(clause -> qualified(select, clause))
        .orElse(select);
  }

  private LogicalPlan qualified(LogicalPlan select, SqlBaseParser.WindowDefContext clause) {
    if (clause.partition.size() != 1
        || !clause.sortItem().isEmpty()
        || clause.windowFrame() != null) {
      throw new IllegalArgumentException("QUALIFY takes one condition.");
    }
    return Qualify.attach(select, expression(clause.partition.get(0)));
  }

  /** A WINDOW clause can also end a whole query, where a QUALIFY would be passed over. */
  @Override
  public LogicalPlan visitQuery(SqlBaseParser.QueryContext query) {
    if (qualifyIn(query.queryOrganization().windowClause()).findAny().isPresent()) {
      throw new IllegalArgumentException(
          "QUALIFY belongs to a SELECT, after HAVING and before ORDER BY.");
    }
    return super.visitQuery(query);
  }

  private static Stream<SqlBaseParser.WindowDefContext> qualifyIn(
      SqlBaseParser.@Nullable WindowClauseContext clause) {
    return Stream.ofNullable(clause)
        .flatMap(windows -> windows.namedWindow().stream())
        .filter(window -> window.getStart() instanceof DatabricksTokens.StandIn)
        .map(window -> (SqlBaseParser.WindowDefContext) window.windowSpec());
  }

  @Override
  public LogicalPlan visitTable(SqlBaseParser.TableContext table) {
    return table.getStop() instanceof DatabricksTokens.CommandTable name
        ? CommandRows.of(session, name.command())
        : super.visitTable(table);
  }

  @Override
  public Expression visitSemiStructuredExtract(SqlBaseParser.SemiStructuredExtractContext extract) {
    JsonPath path =
        new JsonPath(
            extract.path.getRuleContexts(ParserRuleContext.class).stream()
                .map(ParserRuleContext::getText)
                .map(DatabricksAstBuilder::stepOf)
                .toList());
    Expression value = SmallFunctions.extracting(expression(extract.col), path);
    return path.steps().stream()
        .filter(JsonPath.Step::isName)
        .reduce((earlier, later) -> later)
        .<Expression>map(last -> Plans.alias(value, last.text()))
        .orElse(value);
  }

  /** Spark's own fails where the parent's columns are left out, to mean its primary key. */
  @Override
  public Tuple2<Seq<String>, Seq<String>> visitReferenceSpec(
      SqlBaseParser.ReferenceSpecContext reference) {
    return reference.parentColumns == null
        ? new Tuple2<>(
            visitMultipartIdentifier(reference.multipartIdentifier()), Scala.seq(List.of()))
        : super.visitReferenceSpec(reference);
  }

  private static JsonPath.Step stepOf(String part) {
    if (!part.startsWith("[")) {
      String name = part.startsWith(".") ? part.substring(1) : part;
      return new JsonPath.Step(JsonPath.Kind.NAME, name.replaceFirst("(?s)^`(.*)`$", "$1"));
    }
    String inside = part.substring(1, part.length() - 1);
    if (inside.matches("\\*|\\d+")) {
      return new JsonPath.Step(
          inside.equals("*") ? JsonPath.Kind.EVERY_ELEMENT : JsonPath.Kind.INDEX, inside);
    }
    return new JsonPath.Step(
        JsonPath.Kind.EXACT_NAME,
        inside.matches("(?s)['\"].*") ? ParserUtils.unescapeSQLString(inside, false) : inside);
  }
}
