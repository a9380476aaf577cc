package dev.kiln.kernel.cell;

/** Ends a notebook early, as a success. An error, so that catching Exception can't hold it. */
public final class NotebookExit extends Error {
  private static final long serialVersionUID = 1L;

  private final String value;

  public NotebookExit(String value) {
    super("Notebook exited: " + value);
    this.value = value;
  }

  public String value() {
    return value;
  }
}
