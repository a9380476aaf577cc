package dev.kiln.spark.udfs.internal;

import static java.util.Objects.requireNonNull;

import dev.kiln.spark.interop.internal.Scala;
import dev.kiln.spark.tasks.HandOff;
import java.lang.ref.WeakReference;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import org.apache.commons.lang3.ClassUtils;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.QueryPlanningTracker;
import org.apache.spark.sql.catalyst.analysis.FunctionRegistry;
import org.apache.spark.sql.catalyst.analysis.FunctionRegistry$;
import org.apache.spark.sql.catalyst.analysis.UnresolvedFunction;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ScalaUDF;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.execution.aggregate.ScalaAggregator;
import org.apache.spark.sql.expressions.Aggregator;
import org.apache.spark.sql.expressions.SparkUserDefinedFunction;
import org.apache.spark.sql.expressions.UserDefinedAggregator;
import org.apache.spark.sql.expressions.UserDefinedFunction;
import scala.Function1;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.OptionConverters;
import scala.runtime.BoxedUnit;

/**
 * Gives UDFs the values of the notebook's variables: as they are applied to columns, or as a query
 * names them.
 */
public final class BoundUdfs {
  private BoundUdfs() {}

  /** The replacements for calls in cell code. */
  public static final class Calls {
    private Calls() {}

    public static Column apply(UserDefinedFunction udf, Column[] arguments) {
      return bind(udf).apply(arguments);
    }

    public static Column apply(UserDefinedFunction udf, Seq<Column> arguments) {
      return bind(udf).apply(arguments);
    }
  }

  /**
   * For the analyzer, before it looks functions up. The registered UDFs that a plan names then bind
   * themselves.
   */
  public static void prepare(SparkSession session, LogicalPlan plan) {
    if (plan.containsPattern(TreePattern.UNRESOLVED_FUNCTION())) {
      plan.foreach(
          node -> {
            Scala.list(node.expressions())
                .forEach(
                    expression ->
                        expression.foreach(
                            part -> {
                              if (part instanceof UnresolvedFunction call
                                  && call.nameParts().size() == 1) {
                                prepare(
                                    session.sessionState().functionRegistry(),
                                    new FunctionIdentifier(call.nameParts().head()));
                              }
                              return BoxedUnit.UNIT;
                            }));
            return BoxedUnit.UNIT;
          });
    }
  }

  private static void prepare(FunctionRegistry registry, FunctionIdentifier name) {
    // The registry's own lock, so that a function which is being registered again isn't
    // overwritten.
    synchronized (registry) {
      var builder = registry.lookupFunctionBuilder(name);
      if (builder.isDefined()
          && !(builder.get() instanceof BindingBuilder)
          && !builder.equals(FunctionRegistry$.MODULE$.builtin().lookupFunctionBuilder(name))) {
        registry.registerFunction(
            name, registry.lookupFunction(name).get(), new BindingBuilder(builder.get()));
      }
    }
  }

  private static UserDefinedFunction bind(UserDefinedFunction udf) {
    if (udf instanceof SparkUserDefinedFunction scalar) {
      return Scala.copyWith(scalar, scalar.f(), bindFunction(scalar.f()));
    }
    return udf instanceof UserDefinedAggregator<?, ?, ?> aggregate
        ? Scala.copyWith(aggregate, aggregate.aggregator(), bindFunction(aggregate.aggregator()))
        : udf;
  }

  private static Object bindFunction(Object function) {
    Class<?> type =
        function instanceof Aggregator
            ? Aggregator.class
            : ClassUtils.getAllInterfaces(function.getClass()).stream()
                .filter(face -> face.getName().matches("scala\\.Function\\d+"))
                .findFirst()
                .orElseThrow();
    return requireNonNull(HandOff.bind(function, type));
  }

  /** Makes a registered function's calls. Those of one query share their values. */
  private static final class BindingBuilder implements Function1<Seq<Expression>, Expression> {
    private final Function1<Seq<Expression>, Expression> unbound;
    private final Map<QueryPlanningTracker, WeakReference<Object>> boundByQuery =
        Collections.synchronizedMap(new WeakHashMap<>());

    BindingBuilder(Function1<Seq<Expression>, Expression> unbound) {
      this.unbound = unbound;
    }

    @Override
    public Expression apply(Seq<Expression> arguments) {
      Expression call = unbound.apply(arguments);
      Object function =
          call instanceof ScalaUDF scalar
              ? scalar.function()
              : call instanceof ScalaAggregator<?, ?, ?> aggregate
                  ? aggregate.copy$default$2()
                  : null;
      if (function == null) {
        return call;
      }
      Optional<QueryPlanningTracker> query = OptionConverters.toJava(QueryPlanningTracker.get());
      Object bound =
          query
              .map(boundByQuery::get)
              .map(WeakReference::get)
              .orElseGet(() -> bindFunction(function));
      query.ifPresent(key -> boundByQuery.put(key, new WeakReference<>(bound)));
      return Scala.copyWith(call, function, bound);
    }
  }
}
