package dev.kiln.home;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import java.nio.file.FileSystemException;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;

/** Words a failure for a terminal. */
public final class Problems {
  private Problems() {}

  /** The messages of a failure and its causes, on one line. */
  public static String describe(Throwable failure) {
    return Redactor.PROCESS.redact(
        Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
            .limit(5)
            .map(Problems::message)
            .distinct()
            .collect(joining(" Cause: ")));
  }

  private static String message(Throwable failure) {
    // The message of these is only a path.
    if (failure instanceof FileSystemException file
        && file.getReason() == null
        && file.getFile() != null
        && !file.getFile().endsWith(".")) {
      String reason =
          failure
              .getClass()
              .getSimpleName()
              .replace("Exception", "")
              .replaceAll("(?<=.)(?=[A-Z])", " ");
      return file.getFile() + ": " + reason.toLowerCase(Locale.ROOT);
    }
    return requireNonNullElse(failure.getMessage(), failure.toString());
  }
}
