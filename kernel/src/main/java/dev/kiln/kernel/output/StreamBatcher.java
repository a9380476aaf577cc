package dev.kiln.kernel.output;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Locale;
import java.util.function.BiConsumer;

/**
 * Joins one cell's printed text into few messages, in order. Past {@link #HEAD_CHARS} it keeps only
 * the newest {@link #TAIL_CHARS}, which {@link #finish} sends after a notice. Not thread-safe.
 */
final class StreamBatcher implements TextSink {
  static final int HEAD_CHARS = 500_000;
  static final int TAIL_CHARS = 100_000;

  /** A switch between stdout and stderr costs a message, so it counts as this much text. */
  private static final int SWITCH_CHARS = 500;

  private record Run(String name, StringBuilder text) {}

  private final BiConsumer<String, String> send;
  private final Deque<Run> runs = new ArrayDeque<>();
  private String lastName = "";
  private long headLeft = HEAD_CHARS;
  private long tailSize;
  private long cutChars;
  private long cutLines;
  private boolean atLineStart = true;

  StreamBatcher(BiConsumer<String, String> send) {
    this.send = send;
  }

  @Override
  public void write(String name, String text) {
    String rest = headLeft > 0 ? writeHead(name, text) : text;
    if (!rest.isEmpty()) {
      tailSize += rest.length() + (append(name, rest) ? SWITCH_CHARS : 0);
      if (tailSize > 2L * TAIL_CHARS) {
        trimTail();
      }
    }
  }

  /** Sends what may be shown already. */
  @Override
  public void flush() {
    if (headLeft > 0) {
      sendRuns();
    }
  }

  /** Sends everything that is kept. */
  @Override
  public void finish() {
    if (headLeft <= 0) {
      trimTail();
      if (cutChars > 0) {
        send.accept(
            "stderr",
            String.format(
                Locale.ROOT,
                "%s[Output truncated: %,d lines (%,d characters) were cut here]\n",
                atLineStart ? "" : "\n",
                cutLines,
                cutChars));
      }
      tailSize = cutChars = cutLines = 0;
    }
    sendRuns();
  }

  /** Returns the part of the text that the head has no room for. */
  private String writeHead(String name, String text) {
    if (!name.equals(lastName)) {
      headLeft = Math.max(1, headLeft - SWITCH_CHARS);
      lastName = name;
    }
    int taken = text.length() <= headLeft ? text.length() : boundary(text, (int) headLeft);
    append(name, text.substring(0, taken));
    headLeft -= taken;
    if (headLeft <= 0) {
      sendRuns();
    }
    return text.substring(taken);
  }

  private boolean append(String name, String text) {
    boolean switches = runs.isEmpty() || !runs.getLast().name().equals(name);
    if (switches) {
      runs.add(new Run(name, new StringBuilder()));
    }
    runs.getLast().text().append(text);
    return switches;
  }

  private void trimTail() {
    while (tailSize > TAIL_CHARS) {
      StringBuilder oldest = runs.getFirst().text();
      int count = boundary(oldest, (int) Math.min(oldest.length(), tailSize - TAIL_CHARS));
      cutChars += count;
      cutLines += oldest.chars().limit(count).filter(c -> c == '\n').count();
      oldest.delete(0, count);
      tailSize -= count;
      if (oldest.isEmpty()) {
        runs.removeFirst();
        tailSize -= SWITCH_CHARS;
      }
    }
  }

  /** A place to cut at or soon after {@code least}: a line's end, or else a whole character's. */
  private static int boundary(CharSequence text, int least) {
    for (int i = least; i <= Math.min(text.length(), least + 1000); i++) {
      if (text.charAt(i - 1) == '\n') {
        return i;
      }
    }
    return least < text.length() && Character.isLowSurrogate(text.charAt(least))
        ? least + 1
        : least;
  }

  private void sendRuns() {
    for (Run run = runs.poll(); run != null; run = runs.poll()) {
      if (!run.text().isEmpty()) {
        String text = run.text().toString();
        atLineStart = text.endsWith("\n");
        send.accept(run.name(), text);
      }
    }
  }
}
