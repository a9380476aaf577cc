package dev.kiln.spark.tasks;

import java.io.Serializable;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/**
 * A function with the values of the variables that it reads.
 *
 * @param type the interface or abstract class by which it is called
 */
public record Closure(Class<?> type, Object function, Bindings bindings) implements Serializable {
  /** An instance of a closure's type that calls its function with its values in force. */
  public interface Wrapper extends Serializable {
    Closure closure();
  }

  Object wrap() {
    return WrapperClasses.wrap(this);
  }

  /** For wrappers. */
  public boolean isWrappedBy(@Nullable Object other) {
    return other instanceof Wrapper wrapper && equals(wrapper.closure());
  }

  /** For wrappers: an iterator may do its work long after the function has returned it. */
  public @Nullable Iterator<?> extendTo(@Nullable Iterator<?> result) {
    return result == null
        ? null
        : (Iterator<?>) new Closure(Iterator.class, result, bindings).wrap();
  }

  @Override
  public String toString() {
    return function.toString();
  }

  /** A wrapper is serialized as its closure, since its class exists in one JVM only. */
  private Object readResolve() {
    return wrap();
  }
}
