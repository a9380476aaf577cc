package dev.kiln.spark.sheets;

import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Rows of text, read one at a time. */
public interface Rows extends Closeable {
  /** Null after the last row. */
  @Nullable String @Nullable [] next() throws IOException;
}
