package dev.kiln.formats;

import java.io.IOException;

/** A file is not a notebook that Kiln can read. The message names the file and the cause. */
public final class NotebookException extends IOException {
  private static final long serialVersionUID = 1L;

  public NotebookException(Object file, String problem) {
    super(file + ": " + problem);
  }
}
