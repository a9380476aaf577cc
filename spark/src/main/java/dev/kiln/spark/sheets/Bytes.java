package dev.kiln.spark.sheets;

import java.io.IOException;
import java.io.InputStream;

/** Opens a part of a file, and takes off its compression. */
public interface Bytes {
  InputStream open(FilePart part) throws IOException;
}
