package dev.kiln.spark.dialect.internal;

import dev.kiln.spark.dialect.DatabricksOnly;
import dev.kiln.spark.dialect.JsonPath;
import dev.kiln.spark.interop.internal.Plans;
import dev.kiln.spark.interop.internal.Scala;
import java.util.List;
import org.apache.spark.sql.catalyst.analysis.FunctionRegistry;
import org.apache.spark.sql.catalyst.analysis.UnresolvedFunction;
import org.apache.spark.sql.catalyst.expressions.CurrentTimestamp;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.SemiStructuredExtract;
import org.apache.spark.sql.catalyst.expressions.StringLocate;
import org.apache.spark.sql.catalyst.expressions.objects.Invoke;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.ObjectType;
import org.apache.spark.sql.types.StringType;
import scala.Option;

/** Databricks' functions that Spark lacks. */
final class SmallFunctions {
  /** What {@code column:path} calls, as the column's type is known only to the analyzer. */
  private static final String EXTRACT = "kiln_extract";

  private SmallFunctions() {}

  /** Among Spark's own, since a view may not use a function that an extension has injected. */
  static void register() {
    add("iff", 3, 3, arguments -> new If(arguments.get(0), arguments.get(1), arguments.get(2)));
    add(
        "charindex",
        2,
        3,
        arguments ->
            new StringLocate(
                arguments.get(0),
                arguments.get(1),
                arguments.size() > 2 ? arguments.get(2) : Plans.literal(1)));
    add("getdate", 0, 0, arguments -> new CurrentTimestamp());
    for (String name : List.of("is_member", "is_account_group_member")) {
      add(
          name,
          1,
          1,
          arguments -> {
            throw new UnsupportedOperationException(DatabricksOnly.GRANTS.explanation());
          });
    }
    add(EXTRACT, 2, 2, arguments -> extract(arguments.get(0), (Literal) arguments.get(1)));
  }

  static Expression extracting(Expression column, JsonPath path) {
    return new UnresolvedFunction(
        Scala.seq(List.of(EXTRACT)),
        Scala.seq(List.of(column, new Literal(path, new ObjectType(JsonPath.class)))),
        false,
        Option.empty(),
        false,
        Scala.seq(List.of()),
        false);
  }

  private static Expression extract(Expression column, Literal path) {
    return column.dataType() instanceof StringType
        ? new Invoke(
            path,
            "extract",
            DataTypes.StringType,
            Scala.seq(List.of(column)),
            Scala.seq(List.of()),
            true,
            true,
            true)
        : new SemiStructuredExtract(column, path.value().toString());
  }

  private static void add(
      String name,
      int least,
      int most,
      java.util.function.Function<List<Expression>, Expression> build) {
    FunctionRegistry.builtin()
        .createOrReplaceTempFunction(
            name,
            arguments -> {
              if (arguments.size() < least || arguments.size() > most) {
                throw new IllegalArgumentException(
                    "%s takes %s arguments, not %d."
                        .formatted(
                            name, least == most ? least : least + " or " + most, arguments.size()));
              }
              return build.apply(Scala.list(arguments));
            },
            "built-in");
  }
}
