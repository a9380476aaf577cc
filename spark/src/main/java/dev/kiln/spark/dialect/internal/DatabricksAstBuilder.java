package dev.kiln.spark.dialect.internal;

import dev.kiln.spark.dialect.JsonPath;
import dev.kiln.spark.interop.internal.Plans;
import dev.kiln.spark.interop.internal.Scala;
import java.util.List;
import org.antlr.v4.runtime.ParserRuleContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.parser.ParserUtils;
import org.apache.spark.sql.catalyst.parser.SqlBaseParser;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.SparkSqlAstBuilder;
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
    if (query.windowClause() != null) {
      for (SqlBaseParser.NamedWindowContext window : query.windowClause().namedWindow()) {
        if (window.getStart() instanceof DatabricksTokens.QualifyWindow name) {
          name.isTaken = true;
          return qualified(select, (SqlBaseParser.WindowDefContext) window.windowSpec());
        }
      }
    }
    return select;
  }

  private LogicalPlan qualified(LogicalPlan select, SqlBaseParser.WindowDefContext clause) {
    if (clause.partition.size() != 1
        || !clause.sortItem().isEmpty()
        || clause.windowFrame() != null) {
      throw new IllegalArgumentException("QUALIFY takes one condition.");
    }
    return Qualify.attach(select, expression(clause.partition.get(0)));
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
