package dev.kiln.spark.rows;

import java.io.Serializable;

/** The shapes of the lambdas that {@code udf} takes. */
public final class Fn {
  private Fn() {}

  public interface Of0<R> extends Serializable {
    R call() throws Exception;
  }

  public interface Of1<A, R> extends Serializable {
    R call(A a) throws Exception;
  }

  public interface Of2<A, B, R> extends Serializable {
    R call(A a, B b) throws Exception;
  }

  public interface Of3<A, B, C, R> extends Serializable {
    R call(A a, B b, C c) throws Exception;
  }

  public interface Of4<A, B, C, D, R> extends Serializable {
    R call(A a, B b, C c, D d) throws Exception;
  }

  public interface Of5<A, B, C, D, E, R> extends Serializable {
    R call(A a, B b, C c, D d, E e) throws Exception;
  }
}
