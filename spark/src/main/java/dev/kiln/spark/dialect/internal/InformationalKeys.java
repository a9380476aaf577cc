package dev.kiln.spark.dialect.internal;

import dev.kiln.spark.interop.internal.Plans;
import dev.kiln.spark.interop.internal.Scala;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.ResolvedTable;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ForeignKeyConstraint;
import org.apache.spark.sql.catalyst.expressions.PrimaryKeyConstraint;
import org.apache.spark.sql.catalyst.expressions.TableConstraint;
import org.apache.spark.sql.catalyst.plans.logical.AddConstraint;
import org.apache.spark.sql.catalyst.plans.logical.AlterTableDropConstraint;
import org.apache.spark.sql.catalyst.plans.logical.ColumnDefinition;
import org.apache.spark.sql.catalyst.plans.logical.CreateTable;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.ReplaceTable;
import org.apache.spark.sql.catalyst.plans.logical.SetTableProperties;
import org.apache.spark.sql.catalyst.plans.logical.UnresolvedTableSpec;
import org.apache.spark.sql.catalyst.plans.logical.UnsetTableProperties;
import scala.collection.immutable.Seq;

/**
 * Primary and foreign keys. As on Databricks they only inform, and are kept as table properties.
 */
final class InformationalKeys {
  private static final String PREFIX = "kiln.constraint.";

  private InformationalKeys() {}

  static LogicalPlan resolve(SparkSession session, LogicalPlan plan) {
    if (plan instanceof CreateTable create
        && create.tableSpec() instanceof UnresolvedTableSpec spec) {
      return withKeys(create, create.columns(), spec);
    }
    if (plan instanceof ReplaceTable replace
        && replace.tableSpec() instanceof UnresolvedTableSpec spec) {
      return withKeys(replace, replace.columns(), spec);
    }
    if (plan instanceof AddConstraint add && isKey(add.tableConstraint())) {
      return Plans.tableOf(session, add.table()).map(table -> adding(table, add)).orElse(plan);
    }
    if (plan instanceof AlterTableDropConstraint drop) {
      String property = propertyOf(drop.constraintName());
      return Plans.tableOf(session, drop.table())
          .filter(table -> table.table().properties().containsKey(property))
          .<LogicalPlan>map(
              table -> new UnsetTableProperties(drop.table(), Scala.seq(List.of(property)), false))
          .orElse(plan);
    }
    return plan;
  }

  private static LogicalPlan withKeys(
      LogicalPlan create, Seq<ColumnDefinition> columns, UnresolvedTableSpec spec) {
    List<TableConstraint> keys = Scala.list(spec.constraints());
    if (keys.isEmpty() || !keys.stream().allMatch(InformationalKeys::isKey)) {
      return create;
    }
    Map<String, String> properties = new HashMap<>(Scala.map(spec.properties()));
    keys.forEach(
        key ->
            record(
                key,
                Scala.list(columns).stream().map(ColumnDefinition::name).toList(),
                properties));
    List<String> primary =
        keys.stream()
            .filter(PrimaryKeyConstraint.class::isInstance)
            .flatMap(key -> columnsOf(key).stream())
            .toList();
    List<ColumnDefinition> required =
        Scala.list(columns).stream()
            .map(
                column ->
                    primary.stream().anyMatch(column.name()::equalsIgnoreCase)
                        ? notNull(column)
                        : column)
            .toList();
    UnresolvedTableSpec plain =
        new UnresolvedTableSpec(
            Scala.map(properties),
            spec.provider(),
            spec.optionExpression(),
            spec.location(),
            spec.comment(),
            spec.collation(),
            spec.serde(),
            spec.external(),
            Scala.seq(List.of()));
    return Scala.copyWith(Scala.copyWith(create, spec, plain), columns, Scala.seq(required));
  }

  private static LogicalPlan adding(ResolvedTable table, AddConstraint add) {
    Map<String, String> properties = new HashMap<>(table.table().properties());
    record(
        add.tableConstraint(),
        Scala.list(table.outputAttributes()).stream().map(Attribute::name).toList(),
        properties);
    properties.keySet().removeAll(table.table().properties().keySet());
    return new SetTableProperties(add.table(), Scala.map(properties));
  }

  private static void record(
      TableConstraint key, List<String> columns, Map<String, String> properties) {
    for (String column : columnsOf(key)) {
      if (columns.stream().noneMatch(column::equalsIgnoreCase)) {
        throw new IllegalArgumentException(
            "The key "
                + key.name()
                + " names "
                + column
                + ", which is not among the columns "
                + columns);
      }
    }
    String definition = definitionOf(key);
    boolean isSecondPrimary =
        key instanceof PrimaryKeyConstraint
            && properties.entrySet().stream()
                .anyMatch(
                    each ->
                        each.getKey().startsWith(PREFIX) && each.getValue().startsWith("PRIMARY"));
    if (isSecondPrimary || properties.putIfAbsent(propertyOf(key.name()), definition) != null) {
      throw new IllegalArgumentException(
          "The table has "
              + (isSecondPrimary ? "a primary key" : "a key named " + key.name())
              + " already.");
    }
  }

  private static String definitionOf(TableConstraint key) {
    return key instanceof ForeignKeyConstraint foreign
        ? "FOREIGN KEY "
            + foreign.childColumns().mkString("(", ", ", ")")
            + " REFERENCES "
            + foreign.parentTableId().mkString(".")
            + (foreign.parentColumns().isEmpty()
                ? ""
                : foreign.parentColumns().mkString(" (", ", ", ")"))
        : "PRIMARY KEY (" + String.join(", ", columnsOf(key)) + ")";
  }

  private static boolean isKey(TableConstraint constraint) {
    return constraint instanceof PrimaryKeyConstraint || constraint instanceof ForeignKeyConstraint;
  }

  private static List<String> columnsOf(TableConstraint key) {
    return Scala.list(
        key instanceof ForeignKeyConstraint foreign
            ? foreign.childColumns()
            : ((PrimaryKeyConstraint) key).columns());
  }

  private static String propertyOf(String name) {
    return PREFIX + name.toLowerCase(Locale.ROOT);
  }

  private static ColumnDefinition notNull(ColumnDefinition column) {
    return new ColumnDefinition(
        column.name(),
        column.dataType(),
        false,
        column.comment(),
        column.defaultValue(),
        column.generationExpression(),
        column.identityColumnSpec(),
        column.metadata());
  }
}
