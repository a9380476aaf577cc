package dev.kiln.magics.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kiln.kernel.cell.Interruption;
import dev.kiln.kernel.runtime.Cleanup;
import dev.kiln.kernel.runtime.Threads;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.slf4j.LoggerFactory;

/** One run of a cell's script under {@code supervise.sh}. */
final class ShellProcess {
  private static final Duration POLL_INTERVAL = Duration.ofMillis(5);

  /** More than a pipe holds, so all that the script wrote before it ended is within it. */
  private static final int PIPE_BYTES = 1 << 20;

  private static final Duration TIME_FOR_TRAPS = Duration.ofSeconds(5);

  /** Its number as a block of {@link Cleanup}. Those of cell code are positive. */
  private static final int AWAITING_TRAPS = -1;

  private ShellProcess() {}

  /**
   * Runs a command to its end and returns its status. Children left in the background go on writing
   * to {@code output}, and end with the kernel.
   */
  static int run(List<String> words, Consumer<Map<String, String>> environment, OutputStream output)
      throws IOException, InterruptedException {
    List<String> command =
        new ArrayList<>(List.of("bash", "-c", script("supervise.sh"), "kiln-sh"));
    command.addAll(words);
    ProcessBuilder builder = new ProcessBuilder(command);
    environment.accept(builder.environment());
    Process process = builder.start();
    try {
      while (isRunning(process)) {
        Interruption.check();
        if (copyAvailable(process.getInputStream(), output) == 0) {
          Thread.sleep(POLL_INTERVAL.toMillis());
        }
      }
    } catch (InterruptedException e) {
      // Those that left the process group, as by setsid, are found by their parents.
      List<ProcessHandle> detached =
          process
              .descendants()
              .filter(child -> !child.parent().equals(Optional.of(process.toHandle())))
              .toList();
      letTrapsRun(process, output);
      detached.forEach(ProcessHandle::destroyForcibly);
      process.getOutputStream().close();
      throw e;
    } finally {
      copyAvailable(process.getInputStream(), output);
    }
    Threads.daemon("kiln-sh-background", () -> copyRest(process, output)).start();
    String status = process.errorReader(UTF_8).readLine();
    return status == null ? process.waitFor() : Integer.parseInt(status.strip());
  }

  /** Asks the script to end, and waits a little. A second interrupt cuts that short. */
  private static void letTrapsRun(Process supervisor, OutputStream output) throws IOException {
    supervisor.descendants().toList().forEach(ProcessHandle::destroy);
    Instant deadline = Instant.now().plus(TIME_FOR_TRAPS);
    Cleanup.enter(AWAITING_TRAPS);
    try {
      while (isRunning(supervisor) && Instant.now().isBefore(deadline) && !Thread.interrupted()) {
        copyAvailable(supervisor.getInputStream(), output);
        LockSupport.parkNanos(POLL_INTERVAL.toNanos());
      }
    } finally {
      Cleanup.leave(AWAITING_TRAPS);
    }
  }

  /** The supervisor writes the script's status to stderr as it ends. */
  private static boolean isRunning(Process supervisor) throws IOException {
    return supervisor.getErrorStream().available() == 0 && supervisor.isAlive();
  }

  private static int copyAvailable(InputStream in, OutputStream out) throws IOException {
    byte[] bytes = in.readNBytes(Math.min(in.available(), PIPE_BYTES));
    out.write(bytes);
    return bytes.length;
  }

  private static void copyRest(Process process, OutputStream output) {
    try (output) {
      process.getInputStream().transferTo(output);
    } catch (IOException e) {
      LoggerFactory.getLogger(ShellProcess.class).warn("Lost a background command's output", e);
    }
  }

  static String script(String name) throws IOException {
    try (InputStream script = ShellProcess.class.getResourceAsStream(name)) {
      return new String(script.readAllBytes(), UTF_8);
    }
  }
}
