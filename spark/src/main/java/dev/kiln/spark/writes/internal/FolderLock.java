package dev.kiln.spark.writes.internal;

import dev.kiln.home.FileLocks;
import dev.kiln.home.Tokens;
import dev.kiln.spark.writes.WriteLocks;
import java.io.Closeable;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.SparkContext;

/**
 * The sole right, among a home's threads and kernels, to change a folder of plain files. A command
 * that holds it may run others that need it, which Spark can do on other threads.
 */
final class FolderLock implements Closeable {
  private static final String PROPERTY_PREFIX = "kiln.folderLock.";

  /**
   * For each locked folder, the holder's token. Its local properties carry that to other threads.
   */
  private static final Map<String, String> HOLDERS = new ConcurrentHashMap<>();

  private final String key;
  private final Closeable release;

  private FolderLock(String key, Closeable release) {
    this.key = key;
    this.release = release;
  }

  /** Waits for the lock, and puts right what a dead holder has left. */
  static FolderLock acquire(Path folder, SparkContext context, Configuration conf, Journal journal)
      throws IOException {
    String key = WriteLocks.keyOf(folder, conf);
    String property = PROPERTY_PREFIX + key;
    // Recovery needs no lock: whoever has one is waiting for it to end.
    if (Journal.isRecovering()
        || HOLDERS.getOrDefault(key, "").equals(context.getLocalProperty(property))) {
      return new FolderLock(key, () -> {});
    }
    Closeable held = FileLocks.acquire(WriteLocks.file("write", key, conf));
    String token = Tokens.create();
    HOLDERS.put(key, token);
    context.setLocalProperty(property, token);
    FolderLock lock =
        new FolderLock(
            key,
            () -> {
              context.setLocalProperty(property, null);
              HOLDERS.remove(key);
              held.close();
            });
    try {
      journal.recoverFolder(key);
      return lock;
    } catch (Throwable e) {
      lock.close();
      throw e;
    }
  }

  String key() {
    return key;
  }

  @Override
  public void close() throws IOException {
    release.close();
  }
}
