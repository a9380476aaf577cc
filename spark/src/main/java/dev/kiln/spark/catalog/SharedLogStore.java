package dev.kiln.spark.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.kiln.dbfs.StoreLocation;
import dev.kiln.home.FileLocks;
import dev.kiln.spark.writes.WriteLocks;
import io.delta.storage.HadoopFileSystemLogStore;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.util.Iterator;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/**
 * Commits to a Delta log with the store's own create-if-absent. Delta's stores for disks and S3
 * lock within one JVM only, so two programs could both write version N, and one write would be
 * lost.
 */
public final class SharedLogStore extends HadoopFileSystemLogStore {
  public SharedLogStore(Configuration conf) {
    super(conf);
  }

  @Override
  public void write(Path path, Iterator<String> actions, Boolean overwrite, Configuration conf)
      throws IOException {
    StoreLocation file = StoreLocation.forWriting(path, conf);
    StoreLocation.Content content =
        out -> {
          while (actions.hasNext()) {
            out.write((actions.next() + "\n").getBytes(UTF_8));
          }
        };
    // Writing would make the folder anew, for a table that has been renamed or dropped meanwhile.
    if (file.localFile()
        .filter(local -> !Files.isDirectory(requireNonNull(local.getParent())))
        .isPresent()) {
      throw new FileNotFoundException(path.getParent() + " does not exist.");
    }
    try {
      if (overwrite || file.localFile().isPresent()) {
        file.writeWhole(overwrite, content);
      } else {
        // Some S3 servers pass over the condition. The lock keeps this home's kernels apart there.
        FileLocks.run(
            WriteLocks.file("commit", WriteLocks.keyOf(path.getParent(), conf), conf),
            () -> file.writeWhole(false, content));
      }
    } catch (org.apache.hadoop.fs.FileAlreadyExistsException e) {
      // This is the exception that makes Delta look for a conflict and retry.
      throw new FileAlreadyExistsException(path.toString());
    }
  }

  @Override
  public Boolean isPartialWriteVisible(Path path, Configuration conf) {
    return true;
  }
}
