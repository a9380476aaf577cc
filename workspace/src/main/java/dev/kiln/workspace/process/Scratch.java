package dev.kiln.workspace.process;

import dev.kiln.home.FileLocks;
import dev.kiln.home.Home;
import dev.kiln.home.Installation;
import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A kernel's private folder in the home. It is also the {@code SPARK_HOME} that {@code
 * local-cluster} needs, which keeps executors' logs out of the installation.
 */
final class Scratch {
  private static final String PREFIX = "kernel-";
  private static final String LOCK = "in-use.lock";

  /** Time for a new kernel to take its lock. */
  private static final Duration GRACE = Duration.ofMinutes(5);

  @SuppressWarnings("UnusedVariable") // A lock that is collected as garbage is released.
  private static @Nullable FileLock held;

  private Scratch() {}

  static Path create(Home home) throws IOException {
    Path scratch = Files.createTempDirectory(home.run(), PREFIX);
    Files.createSymbolicLink(scratch.resolve("jars"), Installation.current().jars());
    Files.createFile(scratch.resolve("RELEASE"));
    return scratch;
  }

  /** Marks the folder as this process's, and clears away those of kernels that were killed. */
  static void claim(Path scratch) throws IOException {
    held = FileLocks.open(scratch.resolve(LOCK)).lock();
    try (DirectoryStream<Path> others =
        Files.newDirectoryStream(scratch.getParent(), PREFIX + "*")) {
      for (Path other : others) {
        if (!other.equals(scratch) && isAbandoned(other)) {
          remove(other);
        }
      }
    }
  }

  /** Deletes what it can. The next kernel takes care of the rest. */
  static void remove(Path scratch) {
    // Under another name, since threads may still be writing to it.
    File doomed = new File(scratch + "-ended");
    org.apache.commons.io.FileUtils.deleteQuietly(
        scratch.toFile().renameTo(doomed) ? doomed : scratch.toFile());
  }

  private static boolean isAbandoned(Path scratch) {
    if (scratch.toFile().lastModified() > Instant.now().minus(GRACE).toEpochMilli()) {
      return false;
    }
    try (FileChannel channel = FileLocks.open(scratch.resolve(LOCK))) {
      return channel.tryLock() != null;
    } catch (IOException e) {
      return false;
    }
  }
}
