package dev.kiln.kernel.definitions;

import org.jspecify.annotations.Nullable;

/** What a Java cell ended in: an expression's value, or a {@link Variable} that it declared. */
public interface Evaluated {
  @Nullable Object value();
}
