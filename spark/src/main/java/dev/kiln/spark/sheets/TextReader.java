package dev.kiln.spark.sheets;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;

/** A file's text, with every line end as a line feed. Bytes that aren't of its encoding fail. */
public final class TextReader extends Reader {
  /**
   * The most that may be read for one row, so that a quote which isn't closed can't fill the heap.
   */
  private static final int MAX_ROW_CHARS = 100_000_000;

  private final FilePart part;
  private final Charset charset;
  private final Reader decoded;
  private boolean afterReturn;
  private long rowChars;

  public TextReader(Bytes bytes, FilePart part, ReadOptions options) throws IOException {
    this.part = part;
    BOMInputStream in =
        BOMInputStream.builder()
            .setInputStream(bytes.open(part))
            .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
            .get();
    charset =
        in.hasBOM() ? Charset.forName(in.getBOMCharsetName()) : options.encoding().orElse(UTF_8);
    decoded = new InputStreamReader(in, charset.newDecoder());
  }

  /** Whether each byte 10 in the file is a line feed, at which it can be cut. */
  public boolean isSplittable() {
    return !part.isCompressed()
        && (charset.equals(UTF_8) || charset.name().matches("ISO-8859-.*|windows-125.|US-ASCII"));
  }

  public void endRow() {
    rowChars = 0;
  }

  @Override
  public int read(char[] chars, int offset, int length) throws IOException {
    int end = offset;
    while (end == offset && length > 0) {
      int count = decode(chars, offset, length);
      if (count < 0) {
        return -1;
      }
      for (int i = offset; i < offset + count; i++) {
        char next = chars[i];
        if (next != '\n' || !afterReturn) {
          chars[end++] = next == '\r' ? '\n' : next;
        }
        afterReturn = next == '\r';
      }
    }
    rowChars += end - offset;
    if (rowChars > MAX_ROW_CHARS) {
      throw part.problem("has a row of over 100 million characters, or a quote that isn't closed.");
    }
    return end - offset;
  }

  private int decode(char[] chars, int offset, int length) throws IOException {
    try {
      return decoded.read(chars, offset, length);
    } catch (CharacterCodingException e) {
      throw part.problem(
          "is not " + charset + " text. Name its encoding, as in encoding => 'windows-1252'.");
    }
  }

  @Override
  public void close() throws IOException {
    decoded.close();
  }
}
