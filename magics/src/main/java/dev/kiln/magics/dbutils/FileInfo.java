package dev.kiln.magics.dbutils;

import java.io.Serializable;
import org.apache.hadoop.fs.FileStatus;

/**
 * An entry of a listing. A folder's path and name end in a slash.
 *
 * @param path with its scheme, ready to pass to Spark or {@code dbutils.fs}
 * @param size in bytes; 0 for a folder
 * @param modificationTime in milliseconds since 1970
 */
public record FileInfo(String path, String name, long size, long modificationTime)
    implements Serializable {
  public static FileInfo of(FileStatus status) {
    String slash = status.isDirectory() ? "/" : "";
    return new FileInfo(
        status.getPath() + slash,
        status.getPath().getName() + slash,
        status.isDirectory() ? 0 : status.getLen(),
        status.getModificationTime());
  }

  public boolean isDir() {
    return name.endsWith("/");
  }

  public boolean isFile() {
    return !isDir();
  }
}
