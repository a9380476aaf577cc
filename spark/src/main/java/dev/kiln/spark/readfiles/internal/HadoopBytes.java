package dev.kiln.spark.readfiles.internal;

import com.google.common.io.ByteStreams;
import dev.kiln.spark.sheets.Bytes;
import dev.kiln.spark.sheets.FilePart;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.execution.datasources.CodecStreams;

/** Files on any of Hadoop's file systems. */
record HadoopBytes(Configuration hadoop) implements Bytes {
  @Override
  public InputStream open(FilePart part) throws IOException {
    Path path = new Path(part.file());
    if (part.isWhole()) {
      return new BufferedInputStream(CodecStreams.createInputStream(hadoop, path), 1 << 16);
    }
    FSDataInputStream in = path.getFileSystem(hadoop).open(path);
    try {
      long end = lineStart(in, part.end(), part.size());
      long start = lineStart(in, part.start(), part.size());
      in.seek(Math.min(start, part.size() - 1));
      return new BufferedInputStream(ByteStreams.limit(in, end - start), 1 << 16);
    } catch (IOException e) {
      in.close();
      throw e;
    }
  }

  /** The offset of the first line that starts at or after an offset. */
  private static long lineStart(FSDataInputStream in, long offset, long size) throws IOException {
    if (offset == 0 || offset >= size) {
      return Math.min(offset, size);
    }
    in.seek(offset - 1);
    InputStream buffered = new BufferedInputStream(in);
    long start = offset;
    for (int next = buffered.read(); next >= 0 && next != '\n'; next = buffered.read()) {
      start++;
    }
    return Math.min(start, size);
  }
}
