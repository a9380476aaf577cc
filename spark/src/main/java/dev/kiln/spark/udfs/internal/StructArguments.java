package dev.kiln.spark.udfs.internal;

import dev.kiln.spark.encoders.internal.TypeEncoders;
import dev.kiln.spark.interop.internal.Scala;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.encoders.ExpressionEncoder;
import org.apache.spark.sql.catalyst.expressions.ArrayTransform;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.CreateNamedStruct;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.LambdaFunction;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.NamedLambdaVariable;
import org.apache.spark.sql.catalyst.expressions.ScalaUDF;
import org.apache.spark.sql.catalyst.expressions.TransformKeys;
import org.apache.spark.sql.catalyst.expressions.TransformValues;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import scala.Option;
import scala.runtime.AbstractPartialFunction;

/**
 * Matches the fields of a UDF's struct arguments with its records' and beans' by name. Spark's
 * casts go by position.
 */
public final class StructArguments {
  private StructArguments() {}

  public static LogicalPlan matchByName(LogicalPlan plan) {
    if (!plan.containsPattern(TreePattern.SCALA_UDF())) {
      return plan;
    }
    return plan.resolveExpressions(
        new AbstractPartialFunction<Expression, Expression>() {
          @Override
          public boolean isDefinedAt(Expression part) {
            return part instanceof ScalaUDF call
                && call.inputEncoders().size() == call.children().size();
          }

          @Override
          public Expression apply(Expression part) {
            ScalaUDF call = (ScalaUDF) part;
            return call.withNewChildren(
                Scala.seq(
                    IntStream.range(0, call.children().size())
                        .mapToObj(
                            i -> matched(call.children().apply(i), call.inputEncoders().apply(i)))
                        .toList()));
          }
        });
  }

  private static Expression matched(Expression argument, Option<ExpressionEncoder<?>> encoder) {
    Expression given =
        argument instanceof Cast cast && cast.getTagValue(Cast.USER_SPECIFIED_CAST()).isEmpty()
            ? cast.child()
            : argument;
    if (encoder.isEmpty()
        || !given.resolved()
        || !TypeEncoders.hasJavaStruct(encoder.get().encoder())) {
      return argument;
    }
    Expression ordered = inOrder(given, encoder.get().encoder().dataType());
    return ordered.equals(given) ? argument : ordered;
  }

  private static Expression inOrder(Expression value, DataType wanted) {
    if (value.dataType() instanceof StructType given && wanted instanceof StructType struct) {
      return structInOrder(value, given, struct);
    }
    if (value.dataType() instanceof ArrayType given && wanted instanceof ArrayType array) {
      NamedExpression element = variable(given.elementType(), given.containsNull());
      return changing(element, array.elementType(), List.of(element))
          .<Expression>map(lambda -> new ArrayTransform(value, lambda))
          .orElse(value);
    }
    if (value.dataType() instanceof MapType given && wanted instanceof MapType map) {
      NamedExpression key = variable(given.keyType(), false);
      NamedExpression item = variable(given.valueType(), given.valueContainsNull());
      // A pass changes the values, or else the keys. The analyzer runs rules until nothing changes.
      return changing(item, map.valueType(), List.of(key, item))
          .<Expression>map(lambda -> new TransformValues(value, lambda))
          .or(
              () ->
                  changing(key, map.keyType(), List.of(key, item))
                      .map(lambda -> new TransformKeys(value, lambda)))
          .orElse(value);
    }
    return value;
  }

  private static Expression structInOrder(Expression value, StructType given, StructType wanted) {
    List<String> names = List.of(given.fieldNames());
    // Spark numbers the fields that were given no names.
    boolean isUnnamed =
        names.size() == wanted.size()
            && IntStream.range(0, names.size())
                .allMatch(
                    i ->
                        names.get(i).matches("(col|_)" + (i + 1))
                            && wanted.getFieldIndex(names.get(i)).isEmpty());
    boolean isAsGiven = names.equals(List.of(wanted.fieldNames()));
    List<Expression> parts = new ArrayList<>();
    for (int i = 0; i < wanted.size(); i++) {
      StructField field = wanted.apply(i);
      int position = isUnnamed ? i : positionOf(field.name(), names);
      Expression part = new GetStructField(value, position, Option.empty());
      Expression ordered = inOrder(part, field.dataType());
      isAsGiven &= ordered.equals(part);
      parts.addAll(List.of(Literal.create(field.name(), DataTypes.StringType), ordered));
    }
    Expression struct = new CreateNamedStruct(Scala.seq(parts));
    return isAsGiven
        ? value
        : new If(new IsNull(value), Literal.create(null, struct.dataType()), struct);
  }

  private static int positionOf(String name, List<String> names) {
    List<String> exact = names.stream().filter(name::equals).toList();
    List<String> found =
        exact.isEmpty() ? names.stream().filter(name::equalsIgnoreCase).toList() : exact;
    if (found.size() != 1) {
      throw new IllegalArgumentException(
          "This UDF takes a struct with one field named "
              + name
              + ", and was given one with "
              + String.join(", ", names)
              + ". Name the fields as in struct(col(\"x\").as(\""
              + name
              + "\")).");
    }
    return names.indexOf(found.get(0));
  }

  private static Optional<Expression> changing(
      NamedExpression variable, DataType wanted, List<NamedExpression> parameters) {
    return Optional.of(inOrder((Expression) variable, wanted))
        .filter(body -> !body.equals(variable))
        .map(body -> new LambdaFunction(body, Scala.seq(parameters), false));
  }

  private static NamedExpression variable(DataType type, boolean nullable) {
    return new NamedLambdaVariable(
        "part", type, nullable, NamedExpression.newExprId(), new AtomicReference<>());
  }
}
