package dev.kiln.home;

import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Reads the text files that people edit by hand. */
public final class TextFiles {
  private TextFiles() {}

  /** The UTF-8 text of a file, without the byte-order mark that some editors add. */
  public static String read(Path file) throws IOException {
    try {
      return Files.readString(file).replaceFirst("^\\uFEFF", "");
    } catch (CharacterCodingException e) {
      throw new IOException(file + " is not UTF-8 text. Save it as UTF-8.", e);
    }
  }
}
