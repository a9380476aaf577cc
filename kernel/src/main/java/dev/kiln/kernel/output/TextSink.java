package dev.kiln.kernel.output;

/** Takes printed text, and passes it on in larger pieces. Not thread-safe. */
interface TextSink {
  void write(String stream, String text);

  /** Passes on what is due. Called several times a second. */
  void flush();

  /** Passes on all that is left. */
  void finish();
}
