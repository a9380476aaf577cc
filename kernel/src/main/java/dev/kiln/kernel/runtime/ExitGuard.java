package dev.kiln.kernel.runtime;

/** Replaces the calls that would end the JVM, in cell code. */
@SuppressWarnings("DoNotCallSuggester")
public final class ExitGuard {
  /** An error, because code that calls exit doesn't expect to carry on in a catch block. */
  public static final class ExitRefused extends Error {
    private static final long serialVersionUID = 1L;

    ExitRefused(int status) {
      super("System.exit(" + status + ") ended this cell. The kernel and its variables live on.");
    }
  }

  private ExitGuard() {}

  public static void exit(int status) {
    throw new ExitRefused(status);
  }

  public static void exit(Runtime runtime, int status) {
    exit(status);
  }

  public static void halt(Runtime runtime, int status) {
    exit(status);
  }
}
