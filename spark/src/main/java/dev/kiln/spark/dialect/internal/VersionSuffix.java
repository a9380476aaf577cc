package dev.kiln.spark.dialect.internal;

import dev.kiln.spark.catalog.internal.CatalogNames;
import dev.kiln.spark.interop.internal.Plans;
import dev.kiln.spark.interop.internal.Scala;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.RelationTimeTravel;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import scala.Option;
import scala.jdk.javaapi.OptionConverters;

/** {@code spark.table("t@v1")}, where the version is a part of the name. */
final class VersionSuffix {
  static final Pattern PATTERN = Pattern.compile("(?s)(.+)@([vV]\\d+|\\d{17})");

  private VersionSuffix() {}

  /** Delta reads the suffix of a path by itself. */
  static LogicalPlan resolve(SparkSession session, LogicalPlan plan) {
    if (!(plan instanceof UnresolvedRelation table)) {
      return plan;
    }
    List<String> name = new ArrayList<>(Scala.list(table.multipartIdentifier()));
    Matcher suffix = PATTERN.matcher(name.remove(name.size() - 1));
    if (!suffix.matches()
        || suffix.group().contains("/")
        || CatalogNames.isTemporaryView(session, suffix.group())) {
      return plan;
    }
    name.add(suffix.group(1));
    Optional<String> timestamp = DatabricksTokens.timestampOf(suffix.group(2));
    return new RelationTimeTravel(
        new UnresolvedRelation(Scala.seq(name), table.options(), table.isStreaming()),
        OptionConverters.toScala(timestamp.map(Plans::literal)),
        timestamp.isPresent() ? Option.empty() : Option.apply(suffix.group(2).substring(1)));
  }
}
