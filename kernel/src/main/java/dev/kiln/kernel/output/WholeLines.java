package dev.kiln.kernel.output;

import java.time.Duration;
import java.util.function.BiConsumer;

/** Passes text on line by line, so that notebooks which run at once don't mix their lines. */
final class WholeLines implements TextSink {
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(1);
  private static final int MAX_HELD_CHARS = 100_000;

  private final BiConsumer<String, String> send;
  private final StringBuilder unfinished = new StringBuilder();
  private String unfinishedStream = "";
  private long unfinishedSinceNanos;

  WholeLines(BiConsumer<String, String> send) {
    this.send = send;
  }

  @Override
  public void write(String stream, String text) {
    if (!stream.equals(unfinishedStream) || unfinished.length() > MAX_HELD_CHARS) {
      finish();
    }
    unfinishedStream = stream;
    int lineEnd = text.lastIndexOf('\n') + 1;
    if (lineEnd > 0) {
      unfinished.append(text, 0, lineEnd);
      finish();
    }
    if (unfinished.isEmpty()) {
      unfinishedSinceNanos = System.nanoTime();
    }
    unfinished.append(text, lineEnd, text.length());
  }

  @Override
  public void flush() {
    if (System.nanoTime() - unfinishedSinceNanos > LONGEST_WAIT.toNanos()) {
      finish();
    }
  }

  @Override
  public void finish() {
    if (!unfinished.isEmpty()) {
      send.accept(unfinishedStream, unfinished.toString());
      unfinished.setLength(0);
    }
  }
}
