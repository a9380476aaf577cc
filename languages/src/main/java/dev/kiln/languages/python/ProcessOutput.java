package dev.kiln.languages.python;

import dev.kiln.kernel.output.Output;
import dev.kiln.kernel.runtime.Threads;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.LoggerFactory;

/** Passes a process's standard streams on to a notebook as they come. Thread-safe. */
final class ProcessOutput {
  private static final Duration POLL_INTERVAL = Duration.ofMillis(20);

  private final Output output;
  private final Map<InputStream, OutputStream> streams = new LinkedHashMap<>();

  ProcessOutput(Process process, Output output) {
    this.output = output;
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
        }
      }
    } catch (IOException e) {
      LoggerFactory.getLogger(ProcessOutput.class).debug("Python has ended", e);
    }
    return any;
  }

  void warn(String line) {
    drain();
    output.warn(line);
  }
}
