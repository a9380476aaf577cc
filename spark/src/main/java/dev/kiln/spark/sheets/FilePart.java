package dev.kiln.spark.sheets;

import java.io.Serializable;
import java.util.Locale;
import java.util.regex.Pattern;
import org.apache.commons.io.FilenameUtils;

/** The lines of a file that start within a range of its bytes. */
public record FilePart(String file, long size, long start, long end) implements Serializable {
  private static final Pattern COMPRESSED =
      Pattern.compile("\\.(gz|gzip|bz2|zst|zstd|lz4|snappy|deflate)$", Pattern.CASE_INSENSITIVE);

  public static FilePart whole(String file, long size) {
    return new FilePart(file, size, 0, size);
  }

  /** In lower case, and without that of a compression. */
  public static String extensionOf(String name) {
    return FilenameUtils.getExtension(COMPRESSED.matcher(name).replaceFirst(""))
        .toLowerCase(Locale.ROOT);
  }

  public FilePart whole() {
    return whole(file, size);
  }

  public boolean isWhole() {
    return start == 0 && end >= size;
  }

  public boolean isCompressed() {
    return COMPRESSED.matcher(file).find();
  }

  public IllegalArgumentException problem(String what) {
    return new IllegalArgumentException(file + " " + what);
  }
}
