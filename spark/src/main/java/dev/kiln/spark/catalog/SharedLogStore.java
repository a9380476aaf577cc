package dev.kiln.spark.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kiln.dbfs.Stored;
import dev.kiln.home.FileLocks;
import io.delta.storage.HadoopFileSystemLogStore;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.util.Iterator;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/**
 * Commits to a Delta log safely across processes. Delta's own stores lock within one JVM only, so
 * two kernels could both write version N, and one write would be lost.
 */
public final class SharedLogStore extends HadoopFileSystemLogStore {
  public SharedLogStore(Configuration conf) {
    super(conf);
  }

  @Override
  public void write(Path path, Iterator<String> actions, Boolean overwrite, Configuration conf)
      throws IOException {
    Stored file = Stored.forWriting(path, conf);
    Stored.Content content =
        out -> {
          while (actions.hasNext()) {
            out.write((actions.next() + "\n").getBytes(UTF_8));
          }
        };
    if (overwrite) {
      file.writeWhole(true, content);
      return;
    }
    try {
      FileLocks.run(lockFor(file, path, conf), () -> file.writeWhole(false, content));
    } catch (org.apache.hadoop.fs.FileAlreadyExistsException e) {
      // This is the exception that makes Delta look for a conflict and retry.
      throw new FileAlreadyExistsException(path.toString());
    }
  }

  @Override
  public Boolean isPartialWriteVisible(Path path, Configuration conf) {
    return true;
  }

  /** On a disk the lock lies with the table, where the kernels of other homes find it too. */
  private static java.nio.file.Path lockFor(Stored file, Path path, Configuration conf)
      throws IOException {
    Optional<java.nio.file.Path> local = file.localFile();
    return local.isPresent()
        ? Files.createDirectories(local.get().getParent()).toRealPath().resolve(".commit.lock")
        : WriteLocks.of("commit", path.getParent().toString(), conf);
  }
}
