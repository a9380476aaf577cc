package dev.kiln.kernel.errors;

import java.util.Optional;

/** Knowledge of a library's exceptions, which makes their reports shorter and more useful. */
public interface ErrorAdvice {
  /** The part of an exception's message that is worth reading, where that isn't all of it. */
  default Optional<String> message(Throwable failure) {
    return Optional.empty();
  }

  /** Whether an exception says nothing that its cause doesn't. */
  default boolean onlyWraps(Throwable failure) {
    return false;
  }

  /** One line on how to mend it. Asked of each cause, from the root up. */
  default Optional<String> hint(Throwable failure) {
    return Optional.empty();
  }
}
