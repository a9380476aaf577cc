package dev.kiln.kernel.output;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.kiln.kernel.cell.CellFailure;
import dev.kiln.kernel.runtime.Threads;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.charset.CodingErrorAction;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.apache.commons.io.output.WriterOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * All that one notebook shows, from any thread, in the order written. It goes to the running cell,
 * or between cells to the one that ran last.
 */
public final class Output {
  private static final Duration BATCH_INTERVAL = Duration.ofMillis(50);
  private static final int MAX_DISPLAYS = 10_000;
  private static final long MAX_DISPLAY_CHARS = 200_000_000;

  /**
   * Almost any letter could be part of a secret. After a pause or a switch of streams, only this
   * many wait.
   */
  private static final int TELLING_CHARS = 4;

  private static final Duration PAUSE = Duration.ofSeconds(1);

  private final OutputFilter filter;
  private final @Nullable Output parent;
  private final Set<Output> children = ConcurrentHashMap.newKeySet();

  /** Whose output a thread's {@code System.out} is. A notebook shares this with its descendants. */
  private final InheritableThreadLocal<Output> ofThread;

  private final Map<String, String> undecided = new LinkedHashMap<>();
  private @Nullable Frontend frontend;
  private TextSink batcher = new StreamBatcher((name, text) -> {});
  private String lastStream = "stdout";
  private long lastPrintNanos;
  private int displays;
  private long displayChars;
  private boolean closed;
  private @Nullable String lastDisplayId;

  public Output(OutputFilter filter) {
    this.filter = filter;
    this.parent = null;
    this.ofThread = new InheritableThreadLocal<>();
  }

  private Output(Output parent) {
    this.filter = parent.filter;
    this.parent = parent;
    this.ofThread = parent.ofThread;
    this.frontend = new ParentFrontend(parent);
    this.batcher = new WholeLines(frontend::stream);
  }

  /** An output for a terminal or a log, which gets all text however long. */
  public static Output unabridged(OutputFilter filter, Frontend console) {
    Output output = new Output(filter);
    output.frontend = console;
    output.batcher = new WholeLines(console::stream);
    return output;
  }

  /** The output of a child notebook, which passes whole lines and displays on to this one. */
  public Output newChild() {
    Output child = new Output(this);
    children.add(child);
    return child;
  }

  /**
   * Makes this the place of the standard streams, for the calling thread and those that it starts.
   */
  public void claimCurrentThread() {
    ofThread.set(this);
  }

  /**
   * Ends a notebook's output. What a child's threads print afterwards goes straight to its parent.
   */
  public synchronized void close() {
    finish();
    if (parent != null) {
      closed = true;
      parent.children.remove(this);
    }
  }

  /** Takes over the JVM's standard streams for good, and starts sending batches. */
  public void captureStandardStreams() {
    System.setOut(standardStream("stdout"));
    System.setErr(standardStream("stderr"));
    System.setIn(new PromptingInput(() -> ofCurrentThread().readLine()));
    Threads.repeating("kiln-output", BATCH_INTERVAL, this::flushFamily).start();
  }

  /** Libraries close the stream that they were given, and later cells still need this one. */
  private PrintStream standardStream(String name) {
    return new PrintStream(decoding(text -> ofCurrentThread().print(name, text)), true, UTF_8) {
      @Override
      public void close() {
        flush();
      }
    };
  }

  /** Opens a writer of UTF-8 bytes to a stream. A character may be split between writes. */
  public OutputStream open(String name) {
    return decoding(text -> print(name, text));
  }

  private Output ofCurrentThread() {
    return requireNonNullElse(ofThread.get(), this);
  }

  private static OutputStream decoding(Consumer<String> receiver) {
    Writer writer =
        new Writer() {
          @Override
          public void write(char[] chars, int offset, int length) {
            receiver.accept(new String(chars, offset, length));
          }

          @Override
          public void flush() {}

          @Override
          public void close() {}
        };
    try {
      return WriterOutputStream.builder()
          .setWriter(writer)
          .setCharsetDecoder(UTF_8.newDecoder().onMalformedInput(CodingErrorAction.REPLACE))
          .setWriteImmediately(true)
          .get();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Sends output to a new place, and returns the one before it. */
  public synchronized Optional<Frontend> switchTo(Frontend next) {
    finish();
    Optional<Frontend> previous = Optional.ofNullable(frontend);
    frontend = next;
    batcher = new StreamBatcher(next::stream);
    displays = 0;
    displayChars = 0;
    return previous;
  }

  public void println(String line) {
    print("stdout", line + "\n");
  }

  /** Tells the user something that needs their attention, without failing the cell. */
  public void warn(String line) {
    print("stderr", line + "\n");
  }

  public synchronized void display(MimeBundle bundle) {
    admit(bundle).ifPresent(place -> place.display(filtered(bundle)));
  }

  /** Shows an output, and returns the way to replace it, from any thread and at any later time. */
  public synchronized Consumer<MimeBundle> displayUpdatable(MimeBundle bundle) {
    String id = UUID.randomUUID().toString();
    Optional<Frontend> shownIn = admit(bundle);
    shownIn.ifPresent(place -> place.display(id, filtered(bundle)));
    return next -> shownIn.ifPresent(place -> place.update(id, filtered(next)));
  }

  /** Shows an output, and returns the id by which any later cell can replace it. */
  public synchronized String displayWithId(MimeBundle bundle) {
    String id = newDisplayId();
    admit(bundle).ifPresent(place -> place.display(id, filtered(bundle)));
    return id;
  }

  public synchronized String newDisplayId() {
    lastDisplayId = UUID.randomUUID().toString();
    return lastDisplayId;
  }

  public synchronized void update(String id, MimeBundle bundle) {
    if (frontend != null) {
      frontend.update(id, filtered(bundle));
    }
  }

  /**
   * Whether a value is what the last {@link #newDisplayId} returned, which a cell that ends in that
   * call shouldn't echo.
   */
  public synchronized boolean isLastDisplayId(@Nullable Object value) {
    return value instanceof String && value.equals(lastDisplayId);
  }

  /** Sends news about the running cell that is no output: only a front end that listens sees it. */
  public synchronized void announce(MimeBundle bundle) {
    if (frontend != null) {
      frontend.update("kiln-announcement", bundle);
    }
  }

  private Optional<Frontend> admit(MimeBundle bundle) {
    displayChars += bundle.length();
    if (++displays > MAX_DISPLAYS || displayChars > MAX_DISPLAY_CHARS) {
      throw new CellFailure(
          "TooMuchOutput", "A cell can display at most 10,000 outputs, of 200 MB in all.");
    }
    finish();
    return Optional.ofNullable(frontend);
  }

  /** Sends all text that is held back. */
  public synchronized void finish() {
    undecided.forEach((name, text) -> batcher.write(name, filter.apply(text)));
    undecided.clear();
    batcher.finish();
  }

  public String filtered(String text) {
    return filter.apply(text);
  }

  public MimeBundle filtered(MimeBundle bundle) {
    Map<String, String> forms = new TreeMap<>(bundle.forms());
    forms.replaceAll((type, content) -> type.startsWith("text/") ? filter.apply(content) : content);
    return new MimeBundle(forms);
  }

  synchronized void print(String name, String text) {
    if (closed) {
      requireNonNull(parent).print(name, text);
      return;
    }
    if (!name.equals(lastStream)) {
      write(lastStream, "", TELLING_CHARS);
    }
    lastStream = name;
    lastPrintNanos = System.nanoTime();
    write(name, text, 1);
  }

  private void write(String name, String text, int leastHeld) {
    String held = undecided.remove(name);
    String pending = held == null ? text : held + text;
    int decided = pending.length() - filter.undecidedSuffix(pending, leastHeld);
    if (decided < pending.length()) {
      undecided.put(name, pending.substring(decided));
    }
    if (decided > 0) {
      batcher.write(name, filter.apply(pending.substring(0, decided)));
    }
  }

  /** Outside this one's lock, since a child takes that while it holds its own. */
  private void flushFamily() {
    children.forEach(Output::flushFamily);
    flush();
  }

  private synchronized void flush() {
    if (!undecided.isEmpty() && System.nanoTime() - lastPrintNanos > PAUSE.toNanos()) {
      write(lastStream, "", TELLING_CHARS);
    }
    batcher.flush();
  }

  /** Asks the user for a line, if the front end can. */
  public Optional<String> readLine() throws InterruptedException {
    Frontend asked;
    synchronized (this) {
      finish();
      asked = frontend;
    }
    return asked == null ? Optional.empty() : asked.readLine();
  }
}
