package dev.kiln.kernel.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kiln.kernel.runtime.Checkpoint;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.util.Optional;

/** {@code System.in}: asks the user for a line whenever the last one is used up. */
final class PromptingInput extends InputStream {
  interface Prompt {
    Optional<String> readLine() throws InterruptedException;
  }

  private final Prompt prompt;
  private volatile ByteArrayInputStream line = new ByteArrayInputStream(new byte[0]);

  PromptingInput(Prompt prompt) {
    this.prompt = prompt;
  }

  @Override
  public int read() {
    return currentLine().read();
  }

  @Override
  public int read(byte[] buffer, int offset, int length) {
    return length == 0 ? 0 : currentLine().read(buffer, offset, length);
  }

  @Override
  public int available() {
    return line.available();
  }

  private synchronized ByteArrayInputStream currentLine() {
    if (line.available() == 0) {
      try {
        prompt
            .readLine()
            .ifPresent(text -> line = new ByteArrayInputStream((text + "\n").getBytes(UTF_8)));
      } catch (InterruptedException e) {
        // Scanner would take an IOException for the end of input, and let the cell run on.
        throw new Checkpoint.Stopped();
      }
    }
    return line;
  }
}
