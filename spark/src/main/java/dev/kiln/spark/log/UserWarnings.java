package dev.kiln.spark.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.kiln.home.Installation;
import java.net.URLDecoder;
import java.security.CodeSource;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.core.LogEvent;
import org.apache.logging.log4j.core.appender.AbstractAppender;
import org.apache.logging.log4j.core.config.Property;

/**
 * Passes on what the user's own code and libraries log at WARN or above. They are told from Spark
 * by the class that logs, since a logger can have any name.
 */
final class UserWarnings extends AbstractAppender {
  private static final int MAX_CAUSES = 6;
  private static final List<String> LOGGING_PACKAGES =
      List.of(
          "org.apache.logging.",
          "org.apache.log4j.",
          "org.slf4j.",
          "org.apache.commons.logging.",
          UserWarnings.class.getName());

  private final Consumer<String> show;
  private final String shippedJars;

  UserWarnings(Installation installation, Consumer<String> show) {
    super("notebook", null, null, true, Property.EMPTY_ARRAY);
    this.show = show;
    this.shippedJars = installation.jars().toFile().toURI().getPath();
  }

  @Override
  public void append(LogEvent event) {
    if (event.getLevel().isMoreSpecificThan(Level.WARN)
        && (Notices.LOG.getName().equals(event.getLoggerName()) || isLoggedByUser())) {
      String causes =
          ExceptionUtils.getThrowableList(event.getThrown()).stream()
              .limit(MAX_CAUSES)
              .map(cause -> "\n  Caused by: " + cause)
              .collect(joining());
      show.accept(
          event.getLevel()
              + " "
              + event.getLoggerName()
              + ": "
              + event.getMessage().getFormattedMessage()
              + causes);
    }
  }

  /** Hidden frames count, for a method reference such as {@code log::warn}. */
  private boolean isLoggedByUser() {
    return StackWalker.getInstance(
            Set.of(
                StackWalker.Option.RETAIN_CLASS_REFERENCE, StackWalker.Option.SHOW_HIDDEN_FRAMES))
        .walk(
            frames ->
                frames
                    .map(StackWalker.StackFrame::getDeclaringClass)
                    .filter(type -> !type.getModule().isNamed())
                    .filter(type -> LOGGING_PACKAGES.stream().noneMatch(type.getName()::startsWith))
                    .findFirst())
        .filter(type -> !isShipped(type))
        .isPresent();
  }

  private boolean isShipped(Class<?> type) {
    return Optional.ofNullable(type.getProtectionDomain().getCodeSource())
        .map(CodeSource::getLocation)
        .filter(
            jar ->
                URLDecoder.decode(jar.getPath().replace("+", "%2B"), UTF_8).startsWith(shippedJars))
        .isPresent();
  }
}
