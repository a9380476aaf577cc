package dev.kiln.kernel.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kiln.kernel.runtime.Threads;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Sends iopub messages in order, from one thread that no cell can interrupt. Thread-safe. */
public final class Publisher {
  private static final Duration DRAIN_DEADLINE = Duration.ofSeconds(10);

  private final Channel iopub;
  private final ExecutorService sender =
      Executors.newSingleThreadExecutor(task -> Threads.daemon("kiln-iopub", task));

  public Publisher(Channel iopub) {
    this.iopub = iopub;
  }

  void publish(@Nullable Received parent, String type, Map<String, ?> content) {
    sender.execute(() -> iopub.post(List.of(type.getBytes(UTF_8)), parent, type, content));
  }

  public void status(@Nullable Received parent, String state) {
    publish(parent, "status", Map.of("execution_state", state));
  }

  /** Waits until all that was published has been handed to the socket. */
  void drain() {
    CompletableFuture.runAsync(() -> {}, sender)
        .completeOnTimeout(null, DRAIN_DEADLINE.toMillis(), TimeUnit.MILLISECONDS)
        .join();
  }
}
