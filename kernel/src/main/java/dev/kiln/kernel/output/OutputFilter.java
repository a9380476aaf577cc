package dev.kiln.kernel.output;

/** Changes text on its way out of the kernel, as hiding secrets does. */
public interface OutputFilter {
  String apply(String text);

  /**
   * How many characters at the end of a stream must wait, since what follows may change them.
   *
   * @param leastChars fewer than these are not worth the wait
   */
  default int undecidedSuffix(String text, int leastChars) {
    return 0;
  }
}
