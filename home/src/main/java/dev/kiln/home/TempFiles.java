package dev.kiln.home;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;

/** Clears away files that are kept for a while. */
public final class TempFiles {
  private TempFiles() {}

  /** Deletes a folder's files that match a glob and haven't changed for so long. */
  public static void removeOlder(Path folder, String glob, Duration age) throws IOException {
    long oldest = Instant.now().minus(age).toEpochMilli();
    try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, glob)) {
      for (Path file : files) {
        if (file.toFile().lastModified() < oldest) {
          Files.deleteIfExists(file);
        }
      }
    }
  }
}
