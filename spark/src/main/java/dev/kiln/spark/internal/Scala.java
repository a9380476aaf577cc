package dev.kiln.spark.internal;

import java.util.List;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;
import scala.reflect.ClassTag;

/** Scala's collections, from Java. */
final class Scala {
  private Scala() {}

  static <T> Seq<T> seq(List<T> items) {
    return CollectionConverters.asScala(items).toList();
  }

  static <T> List<T> list(scala.collection.Seq<T> items) {
    return CollectionConverters.asJava(items);
  }

  static <T> ClassTag<T> tag(Class<?> type) {
    return ClassTag.apply(type);
  }
}
