package dev.kiln.spark.engine.internal;

import dev.kiln.spark.interop.internal.Scala;
import java.io.Serializable;
import java.util.List;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ScalaUDF;
import org.apache.spark.sql.catalyst.planning.ExtractEquiJoinKeys;
import org.apache.spark.sql.catalyst.planning.ExtractSingleColumnNullAwareAntiJoin;
import org.apache.spark.sql.catalyst.plans.LeftExistence;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.HintInfo;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.JoinHint;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.SHUFFLE_MERGE$;
import org.apache.spark.sql.types.DataTypes;
import scala.Function0;
import scala.Option;

/** Keeps a join on Comet from running away. No other operator can make much work of few rows. */
final class CometJoins {
  private CometJoins() {}

  static LogicalPlan tame(Join join) {
    boolean byKeysAlone = ExtractEquiJoinKeys.unapply(join).exists(parts -> parts._4().isEmpty());
    if (LeftExistence.unapply(join.joinType()).isDefined()) {
      // Comet's hash join visits every match, where Spark's stops at the first.
      return byKeysAlone || ExtractSingleColumnNullAwareAntiJoin.unapply(join).isDefined()
          ? withDistinctRight(join)
          : merged(interruptible(join));
    }
    return byKeysAlone ? new Filter(notInterrupted(), join) : interruptible(join);
  }

  private static Join withDistinctRight(Join join) {
    List<Attribute> columns = Scala.list(join.right().output());
    return Scala.copyWith(
        join,
        join.right(),
        new Aggregate(
            Scala.seq(List.copyOf(columns)),
            Scala.seq(List.copyOf(columns)),
            join.right(),
            Option.empty()));
  }

  private static Join merged(Join join) {
    return join.copy(
        join.left(),
        join.right(),
        join.joinType(),
        join.condition(),
        new JoinHint(
            Option.empty(), Option.apply(new HintInfo(Option.apply(SHUFFLE_MERGE$.MODULE$)))));
  }

  private static Join interruptible(Join join) {
    return join.copy(
        join.left(),
        join.right(),
        join.joinType(),
        Option.apply(
            join.condition().isDefined()
                ? new And(notInterrupted(), join.condition().get())
                : notInterrupted()),
        join.hint());
  }

  /** Native code doesn't notice that its task was killed, unless it calls back. */
  private static Expression notInterrupted() {
    return new ScalaUDF(
        new KillCheck(),
        DataTypes.BooleanType,
        Scala.seq(List.of()),
        Scala.seq(List.of()),
        Option.empty(),
        Option.apply("not_interrupted"),
        false,
        true);
  }

  private record KillCheck() implements Function0<Object>, Serializable {
    @Override
    public Object apply() {
      TaskContext.get().killTaskIfInterrupted();
      return true;
    }
  }
}
