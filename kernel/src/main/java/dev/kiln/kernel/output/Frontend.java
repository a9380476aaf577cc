package dev.kiln.kernel.output;

import java.util.Optional;

/** The place in a notebook where one execution's output goes and its input comes from. */
public interface Frontend {
  /**
   * Shows text.
   *
   * @param name {@code stdout} or {@code stderr}
   */
  void stream(String name, String text);

  void display(MimeBundle bundle);

  /** Shows an output that {@link #update} can replace later. */
  void display(String id, MimeBundle bundle);

  /** Replaces the output with this id. Where there is none, nothing is shown or saved. */
  void update(String id, MimeBundle bundle);

  /** Asks the user for a line, and waits. Empty means the end of input. */
  Optional<String> readLine() throws InterruptedException;
}
