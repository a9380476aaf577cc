package dev.kiln.spark.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kiln.home.FileNames;
import dev.kiln.home.Home;
import dev.kiln.home.Installation;
import dev.kiln.home.Redactor;
import dev.kiln.home.TempFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Consumer;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.core.LogEvent;
import org.apache.logging.log4j.core.LoggerContext;
import org.apache.logging.log4j.core.appender.RollingFileAppender;
import org.apache.logging.log4j.core.appender.rolling.DefaultRolloverStrategy;
import org.apache.logging.log4j.core.appender.rolling.SizeBasedTriggeringPolicy;
import org.apache.logging.log4j.core.config.Configurator;
import org.apache.logging.log4j.core.config.NullConfiguration;
import org.apache.logging.log4j.core.layout.AbstractStringLayout;
import org.apache.logging.log4j.core.layout.PatternLayout;
import org.slf4j.bridge.SLF4JBridgeHandler;

/**
 * Sends all logging to a file, with secrets hidden, and the user's own warnings to the notebook.
 */
public final class KernelLog {
  private static final Duration KEPT_FOR = Duration.ofDays(14);

  private KernelLog() {}

  /** Starts this process's log in the home, and removes the logs that are old. */
  public static void open(Home home) throws IOException {
    TempFiles.removeOlder(home.logs(), "kernel-*", KEPT_FOR);
    sendTo(
        home.logs()
            .resolve("kernel-" + FileNames.now() + "-" + ProcessHandle.current().pid() + ".log"));
  }

  /** From now on, also shows what the user's code and libraries log at WARN or above. */
  public static void showWarningsOfUser(Consumer<String> show) {
    UserWarnings appender = new UserWarnings(Installation.current(), show);
    appender.start();
    LoggerContext.getContext(false)
        .getConfiguration()
        .getRootLogger()
        .addAppender(appender, null, null);
  }

  /** For a command whose own output says all there is. */
  public static void discard() {
    Configurator.setRootLevel(Level.OFF);
  }

  public static void sendTo(Path file) {
    var configuration = new NullConfiguration();
    // Unlike a reconfiguration, this doesn't first look for a file and set that up.
    Configurator.initialize(configuration).setConfiguration(configuration);
    RollingFileAppender appender =
        RollingFileAppender.newBuilder()
            .setName("file")
            .setConfiguration(configuration)
            .setLayout(new RedactingLayout())
            .withFileName(file.toString())
            .withFilePattern(file + ".%i")
            .withPolicy(SizeBasedTriggeringPolicy.createPolicy("20 MB"))
            .withStrategy(
                DefaultRolloverStrategy.newBuilder().withMax("1").withConfig(configuration).build())
            .build();
    appender.start();
    var root = configuration.getRootLogger();
    // Log4j gives even an empty configuration a console.
    root.getAppenders().keySet().forEach(root::removeAppender);
    root.addAppender(appender, null, null);
    Configurator.setRootLevel(Level.WARN);
    // Spark's context logs its version and settings under the name of Kiln's subclass.
    Configurator.setLevel("dev.kiln.spark.session", Level.INFO);
    Configurator.setLevel("dev.kiln.spark.engine", Level.INFO);
    SLF4JBridgeHandler.removeHandlersForRootLogger();
    SLF4JBridgeHandler.install();
  }

  private static final class RedactingLayout extends AbstractStringLayout {
    private final PatternLayout plain =
        PatternLayout.newBuilder().withPattern("%d{ISO8601} %p [%t] %c{1}: %m%n%ex").build();

    RedactingLayout() {
      super(UTF_8);
    }

    @Override
    public String toSerializable(LogEvent event) {
      return Redactor.PROCESS.redact(plain.toSerializable(event));
    }
  }
}
