package dev.kiln.runner;

import dev.kiln.home.Redactor;
import java.io.PrintStream;
import java.util.Locale;

/** Tells how runs are going: a live line in a terminal, and plain lines in a log. Thread-safe. */
final class ProgressLog {
  private static final String CLEAR_LINE = "\r\u001b[K";

  private final PrintStream out;
  private final boolean live;

  @SuppressWarnings("SystemConsoleNull") // It is null for a pipe on JDK 17 and 21.
  ProgressLog(PrintStream out) {
    this.out = out;
    this.live = System.console() != null && !"dumb".equals(System.getenv("TERM"));
  }

  synchronized void running(String what, double seconds) {
    if (live) {
      out.printf(
          Locale.ROOT,
          "%s%s … %.0f s",
          CLEAR_LINE,
          what.substring(Math.max(0, what.length() - 65)),
          seconds);
      out.flush();
    }
  }

  synchronized void println(String text) {
    out.println((live ? CLEAR_LINE : "") + Redactor.PROCESS.redact(text).stripTrailing());
  }
}
