package dev.kiln.job;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a static field that tasks read by way of a method. Executors fetch its value from the
 * driver.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.FIELD)
public @interface Shared {
  /** Whether tasks can't do without it, so that they fail if it is not Serializable. */
  boolean required() default false;
}
