package dev.kiln.kernel.cell;

/**
 * The text of one execution.
 *
 * @param label how errors in later cells refer to this one, such as {@code In[3]}
 */
public record Cell(String label, String text) {
  public Code code() {
    return new Code(this, 0, text.length());
  }
}
