package dev.kiln.spark.interop.internal;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.trees.TreeNode;
import scala.PartialFunction;
import scala.Product;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;
import scala.reflect.ClassTag;

/** Scala's collections and case classes, and Catalyst's rules, from Java. */
public final class Scala {
  private Scala() {}

  public static <T> Seq<T> seq(List<T> items) {
    return CollectionConverters.asScala(items).toList();
  }

  public static <T> List<T> list(scala.collection.Seq<T> items) {
    return CollectionConverters.asJava(items);
  }

  public static <T> ClassTag<T> tag(Class<?> type) {
    return ClassTag.apply(type);
  }

  public static <K, V> Map<K, V> map(scala.collection.Map<K, V> entries) {
    return CollectionConverters.asJava(entries);
  }

  public static <K, V> scala.collection.immutable.Map<K, V> map(Map<K, V> entries) {
    return scala.collection.immutable.Map.from(CollectionConverters.asScala(entries));
  }

  public static Rule<LogicalPlan> rule(UnaryOperator<LogicalPlan> change) {
    return new Rule<>() {
      @Override
      public LogicalPlan apply(LogicalPlan plan) {
        return change.apply(plan);
      }
    };
  }

  /**
   * A case class's copy with one part, found by identity, exchanged. Java lacks named arguments.
   */
  @SuppressWarnings({"unchecked", "ReferenceEquality"})
  public static <T extends Product> T copyWith(T original, Object part, Object replacement) {
    Object[] parts =
        IntStream.range(0, original.productArity())
            .mapToObj(original::productElement)
            .map(each -> each == part ? replacement : each)
            .toArray();
    try {
      return (T)
          Arrays.stream(original.getClass().getMethods())
              .filter(method -> method.getName().equals("copy"))
              .findFirst()
              .orElseThrow()
              .invoke(original, parts);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(original.getClass() + " is no longer a case class", e);
    }
  }

  /** The result of a change to each node of a tree, children first. */
  public static <T extends TreeNode<T>> T changeUp(T tree, UnaryOperator<T> change) {
    return tree.transformUp(PartialFunction.fromFunction(change::apply));
  }

  /** The nodes of a tree, parents first. */
  public static <T extends TreeNode<T>> List<T> nodes(T tree) {
    return list(tree.map(node -> node));
  }
}
