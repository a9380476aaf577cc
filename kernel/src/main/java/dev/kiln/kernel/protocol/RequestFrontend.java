package dev.kiln.kernel.protocol;

import com.fasterxml.jackson.databind.util.RawValue;
import dev.kiln.kernel.cell.CellFailure;
import dev.kiln.kernel.output.Frontend;
import dev.kiln.kernel.output.MimeBundle;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/** The front end as seen from one execute request. */
final class RequestFrontend implements Frontend {
  private static final String END_OF_INPUT = "\u0004";

  private final Received request;
  private final Publisher publisher;
  private final Channel stdin;
  private final boolean silent;
  private final Queue<CompletableFuture<String>> prompts = new ConcurrentLinkedQueue<>();
  private volatile boolean takesInput;
  private @Nullable String askedId;

  RequestFrontend(Received request, Publisher publisher, Channel stdin, boolean silent) {
    this.request = request;
    this.publisher = publisher;
    this.stdin = stdin;
    this.silent = silent;
    this.takesInput = request.content().path("allow_stdin").asBoolean(false);
  }

  @Override
  public void stream(String name, String text) {
    publish("stream", Map.of("name", name, "text", text));
  }

  @Override
  public void display(MimeBundle bundle) {
    publish("display_data", Map.of("data", dataOf(bundle), "metadata", Map.of()));
  }

  @Override
  public void display(String id, MimeBundle bundle) {
    publish("display_data", identified(id, bundle));
  }

  @Override
  public void update(String id, MimeBundle bundle) {
    publish("update_display_data", identified(id, bundle));
  }

  @Override
  public Optional<String> readLine() throws InterruptedException {
    CompletableFuture<String> answer = new CompletableFuture<>();
    synchronized (prompts) {
      if (!takesInput) {
        throw new CellFailure("NoInput", "System.in can't be read: this run has no user to ask.");
      }
      prompts.add(answer);
    }
    try {
      return Optional.of(answer.get()).filter(line -> !line.equals(END_OF_INPUT));
    } catch (ExecutionException e) {
      throw new IllegalStateException(e);
    }
  }

  void publish(String type, Map<String, ?> content) {
    if (!silent) {
      publisher.publish(request, type, content);
    }
  }

  /** Moves a waiting prompt along without blocking. Called by the thread that owns stdin. */
  void servePrompts() {
    CompletableFuture<String> prompt = prompts.peek();
    if (prompt == null) {
      return;
    }
    if (askedId == null) {
      while (stdin.receive(Duration.ZERO).isPresent()) {
        // A late answer to an interrupted prompt must not satisfy this one.
      }
      publisher.drain();
      askedId = stdin.reply(request, "input_request", Map.of("prompt", "", "password", false));
    }
    stdin
        .receive(Duration.ZERO)
        .ifPresent(
            reply -> {
              askedId = null;
              prompts.remove().complete(reply.content().path("value").asText());
            });
  }

  /** Gives the end of input to threads that still wait when the cell is over. */
  void closeInput() {
    synchronized (prompts) {
      takesInput = false;
      prompts.forEach(prompt -> prompt.complete(END_OF_INPUT));
    }
  }

  /** With JupyterLab's id of the cell, since a page that was reloaded has forgotten the request. */
  private Map<String, Object> identified(String id, MimeBundle bundle) {
    return Map.of(
        "data",
        dataOf(bundle),
        "metadata",
        Map.of(),
        "transient",
        Map.of("display_id", id, "cell_id", request.metadata().path("cellId").asText()));
  }

  /** The protocol wants a JSON form as JSON, not as a string. */
  private static Map<String, Object> dataOf(MimeBundle bundle) {
    Map<String, Object> data = new TreeMap<>();
    bundle
        .forms()
        .forEach((type, form) -> data.put(type, type.endsWith("json") ? new RawValue(form) : form));
    return data;
  }
}
