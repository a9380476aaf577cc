package dev.kiln.spark.tasks;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** The folder from which Spark serves cell classes to executors. */
public final class CellClassFiles {
  private CellClassFiles() {}

  public static Path folderIn(Path scratch) throws IOException {
    return Files.createDirectories(scratch.resolve("cell-classes"));
  }

  public static void write(Path scratch, Map<String, byte[]> byInternalName) {
    try {
      Path folder = folderIn(scratch);
      for (Map.Entry<String, byte[]> type : byInternalName.entrySet()) {
        Path file = folder.resolve(type.getKey() + ".class");
        Files.createDirectories(file.getParent());
        Files.write(file, type.getValue());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
