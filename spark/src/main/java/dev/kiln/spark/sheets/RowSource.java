package dev.kiln.spark.sheets;

import java.io.IOException;
import java.io.Serializable;
import java.util.List;

/** Files whose rows Kiln reads as text, for Spark to give them types. */
public interface RowSource extends Serializable {
  /** The column for the whole of a row that can't be taken apart, as Spark calls it. */
  String CORRUPT = "_corrupt_record";

  boolean isSplittable(String file);

  /** Rows with the values of these columns. */
  Rows open(Bytes bytes, FilePart part, List<String> columns) throws IOException;
}
