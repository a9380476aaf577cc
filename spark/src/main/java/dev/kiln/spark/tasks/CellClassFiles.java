package dev.kiln.spark.tasks;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** The folder from which Spark serves cell classes to executors. */
public final class CellClassFiles {
  private CellClassFiles() {}

  public static Path folderIn(Path scratch) {
    return scratch.resolve("cell-classes");
  }

  /** Called once, so that a late write can't bring back a scratch folder that was removed. */
  public static void create(Path scratch) throws IOException {
    Files.createDirectories(folderIn(scratch));
  }

  public static void write(Path scratch, Map<String, byte[]> byInternalName) {
    try {
      for (Map.Entry<String, byte[]> type : byInternalName.entrySet()) {
        Path file = folderIn(scratch).resolve(type.getKey() + ".class");
        if (Files.isDirectory(folderIn(scratch))) {
          Files.createDirectories(file.getParent());
        }
        Files.write(file, type.getValue());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
