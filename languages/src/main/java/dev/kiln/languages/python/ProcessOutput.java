package dev.kiln.languages.python;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kiln.kernel.output.Output;
import dev.kiln.kernel.runtime.Threads;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.LoggerFactory;

/** Passes a process's standard streams on to a notebook as they come. Thread-safe. */
final class ProcessOutput {
  private static final Duration POLL_INTERVAL = Duration.ofMillis(20);

  private final Output output;
  private final InputStream errors;
  private final Map<InputStream, OutputStream> streams = new LinkedHashMap<>();
  private byte[] lastBytesOfErrors = new byte[0];

  ProcessOutput(Process process, Output output) {
    this.output = output;
    this.errors = process.getErrorStream();
    streams.put(process.getInputStream(), output.open("stdout"));
    streams.put(process.getErrorStream(), output.open("stderr"));
    Runnable pump =
        () -> {
          while (process.isAlive()) {
            if (!drain()) {
              LockSupport.parkNanos(POLL_INTERVAL.toNanos());
            }
          }
          drain();
        };
    Threads.daemon("kiln-python-output", Threads.outlivingFullHeap(pump)).start();
  }

  /** Passes on all that has been written so far, so that it comes before what the caller shows. */
  synchronized boolean drain() {
    boolean any = false;
    try {
      for (Map.Entry<InputStream, OutputStream> stream : streams.entrySet()) {
        byte[] bytes = stream.getKey().readNBytes(stream.getKey().available());
        if (bytes.length > 0) {
          stream.getValue().write(bytes);
          any = true;
          lastBytesOfErrors = stream.getKey().equals(errors) ? bytes : new byte[0];
        }
      }
    } catch (IOException e) {
      LoggerFactory.getLogger(ProcessOutput.class).debug("Python has ended", e);
    }
    return any;
  }

  /** The last line that was written, if it went to stderr. */
  synchronized Optional<String> lastWords() {
    drain();
    return new String(lastBytesOfErrors, UTF_8)
        .lines()
        .filter(line -> !line.isBlank())
        .reduce((earlier, later) -> later);
  }

  void warn(String line) {
    drain();
    output.warn(line);
  }
}
