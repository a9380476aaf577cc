package dev.kiln.spark.udfs;

import java.io.Serializable;
import org.apache.commons.lang3.exception.ExceptionUtils;

/**
 * The shapes of the lambdas that {@code udf} takes. Each is the Scala function that Spark calls for
 * a row, which declares no exceptions and lets any through.
 */
public final class Fn {
  private Fn() {}

  public interface Of0<R> extends scala.Function0<R>, Serializable {
    R call() throws Exception;

    @Override
    default R apply() {
      try {
        return call();
      } catch (Exception failure) {
        throw ExceptionUtils.asRuntimeException(failure);
      }
    }
  }

  public interface Of1<A, R> extends scala.Function1<A, R>, Serializable {
    R call(A a) throws Exception;

    @Override
    default R apply(A a) {
      try {
        return call(a);
      } catch (Exception failure) {
        throw ExceptionUtils.asRuntimeException(failure);
      }
    }
  }

  public interface Of2<A, B, R> extends scala.Function2<A, B, R>, Serializable {
    R call(A a, B b) throws Exception;

    @Override
    default R apply(A a, B b) {
      try {
        return call(a, b);
      } catch (Exception failure) {
        throw ExceptionUtils.asRuntimeException(failure);
      }
    }
  }

  public interface Of3<A, B, C, R> extends scala.Function3<A, B, C, R>, Serializable {
    R call(A a, B b, C c) throws Exception;

    @Override
    default R apply(A a, B b, C c) {
      try {
        return call(a, b, c);
      } catch (Exception failure) {
        throw ExceptionUtils.asRuntimeException(failure);
      }
    }
  }

  public interface Of4<A, B, C, D, R> extends scala.Function4<A, B, C, D, R>, Serializable {
    R call(A a, B b, C c, D d) throws Exception;

    @Override
    default R apply(A a, B b, C c, D d) {
      try {
        return call(a, b, c, d);
      } catch (Exception failure) {
        throw ExceptionUtils.asRuntimeException(failure);
      }
    }
  }

  public interface Of5<A, B, C, D, E, R> extends scala.Function5<A, B, C, D, E, R>, Serializable {
    R call(A a, B b, C c, D d, E e) throws Exception;

    @Override
    default R apply(A a, B b, C c, D d, E e) {
      try {
        return call(a, b, c, d, e);
      } catch (Exception failure) {
        throw ExceptionUtils.asRuntimeException(failure);
      }
    }
  }
}
