package dev.kiln.home;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.File;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Starts a home's service if it isn't running, and keeps it alive while this process is. */
public final class ServiceClient {
  public static final String MAIN_CLASS = "dev.kiln.server.HomeService";

  private static final Duration START_DEADLINE = Duration.ofMinutes(3);
  private static final int FAILURES_BEFORE_PAUSE = 2;
  private static final Duration PAUSE = Duration.ofSeconds(10);
  private static final Duration POLL_INTERVAL = Duration.ofMillis(25);

  /**
   * Job control gives the service a process group of its own, which Jupyter's killing of a kernel's
   * group doesn't reach. The shell stays to pass on an early exit.
   */
  private static final String DETACH = "set -m; \"$@\" & wait $!";

  private final ServiceFiles files;
  private final Installation installation;
  private @Nullable FileLock membership;
  private int failures;
  private Instant lastFailed = Instant.EPOCH;
  private String lastProblem = "";

  public ServiceClient(Home home, Installation installation) {
    this.files = new ServiceFiles(home);
    this.installation = installation;
  }

  public synchronized ServiceFiles.Address address() throws IOException {
    if (membership == null || !membership.isValid()) {
      membership = FileLocks.open(files.clientsLock()).lock(0, Long.MAX_VALUE, true);
    }
    // Hive tries dozens of times before it gives up, and each start of a JVM takes seconds.
    if (failures >= FAILURES_BEFORE_PAUSE && Instant.now().isBefore(lastFailed.plus(PAUSE))) {
      throw new IOException(lastProblem);
    }
    try {
      ServiceFiles.Address address = FileLocks.holding(files.startLock(), this::awaitService);
      failures = 0;
      return address;
    } catch (IOException e) {
      failures += e instanceof InterruptedIOException ? 0 : 1;
      lastFailed = Instant.now();
      lastProblem = String.valueOf(e.getMessage());
      throw e;
    }
  }

  /** Ends the service at once, for a home that is about to be deleted. */
  public void kill() throws IOException {
    while (isRunning()) {
      files
          .published()
          .flatMap(address -> ProcessHandle.of(address.pid()))
          .ifPresent(ProcessHandle::destroyForcibly);
      LockSupport.parkNanos(POLL_INTERVAL.toNanos());
    }
  }

  private ServiceFiles.Address awaitService() throws IOException {
    Instant deadline = Instant.now().plus(START_DEADLINE);
    Process started = null;
    while (Instant.now().isBefore(deadline)) {
      if (started == null && !isRunning()) {
        Files.deleteIfExists(files.address());
        started = start();
      }
      Optional<ServiceFiles.Address> address = files.published();
      if (address.isPresent()) {
        return address.get();
      }
      if (started != null && !started.isAlive()) {
        if (!isRunning()) {
          throw new IOException(
              "The home's service could not start: " + lastLogLine() + " See " + files.log());
        }
        started = null;
      }
      LockSupport.parkNanos(POLL_INTERVAL.toNanos());
      if (Thread.currentThread().isInterrupted()) {
        throw new InterruptedIOException("Interrupted while waiting for the home's service");
      }
    }
    throw new IOException("The home's service was not ready in 3 minutes. See " + files.log());
  }

  private boolean isRunning() throws IOException {
    try (FileChannel channel = FileLocks.open(files.serviceLock())) {
      return channel.tryLock() == null;
    }
  }

  private Process start() throws IOException {
    String classPath =
        installation
            .jarsNamed("dev.kiln.kiln-server", "dev.kiln.kiln-home", "org.apache.derby.")
            .stream()
            .map(Path::toString)
            .collect(joining(File.pathSeparator));
    ProcessBuilder builder =
        new ProcessBuilder(
            "bash",
            "-c",
            DETACH,
            "kiln-service",
            Installation.java().toString(),
            "--add-opens=java.base/javax.net=ALL-UNNAMED",
            "-Xmx512m",
            "-Duser.language=en",
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-cp",
            classPath,
            MAIN_CLASS,
            files.home().root().toString());
    return builder
        .directory(files.home().run().toFile())
        .redirectInput(new File("/dev/null"))
        .redirectErrorStream(true)
        .redirectOutput(ProcessBuilder.Redirect.appendTo(files.log().toFile()))
        .start();
  }

  private String lastLogLine() throws IOException {
    return new String(Files.readAllBytes(files.log()), UTF_8)
        .lines()
        .filter(line -> line.contains("Exception") || line.contains("Error"))
        .reduce((earlier, later) -> later)
        .orElse("it was stopped.");
  }
}
