package dev.kiln.spark.writes.internal;

import dev.kiln.home.FileLocks;
import dev.kiln.home.Tokens;
import dev.kiln.spark.writes.WriteLocks;
import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.Map;
import java.util.Optional;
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

  /** By token. A holder's local properties carry its token to the threads that work for it. */
  private static final Map<String, FolderLock> HELD = new ConcurrentHashMap<>();

  private final String key;
  private final Closeable release;
  private boolean released;

  private FolderLock(String key, Closeable release) {
    this.key = key;
    this.release = release;
  }

  /** Waits for the lock, and puts right what a dead holder has left. */
  static FolderLock acquire(Path folder, SparkContext context, Configuration conf, Journal journal)
      throws IOException {
    String key = WriteLocks.keyOf(folder, conf);
    return acquire(key, context, conf, () -> journal.recoverFolder(key));
  }

  /** Waits for the lock of a {@link WriteLocks#keyOf key}, and then runs {@code recovery}. */
  static FolderLock acquire(
      String key, SparkContext context, Configuration conf, FileLocks.Action recovery)
      throws IOException {
    // Recovery needs no lock: whoever has one is waiting for it to end.
    if (Journal.isRecovering() || holderFor(key, context).isPresent()) {
      return new FolderLock(key, () -> {});
    }
    Closeable file = FileLocks.acquire(WriteLocks.file("write", key, conf));
    String token = Tokens.create();
    FolderLock lock =
        new FolderLock(
            key,
            () -> {
              context.setLocalProperty(PROPERTY_PREFIX + key, null);
              HELD.remove(token);
              file.close();
            });
    HELD.put(token, lock);
    context.setLocalProperty(PROPERTY_PREFIX + key, token);
    try {
      recovery.run();
      return lock;
    } catch (Throwable e) {
      lock.close();
      throw e;
    }
  }

  /**
   * Commits, unless the command has been interrupted. Meanwhile an interrupt can't free the lock.
   */
  static void commit(String key, SparkContext context, FileLocks.Action commit) throws IOException {
    FolderLock holder = holderFor(key, context).orElse(new FolderLock(key, () -> {}));
    synchronized (holder) {
      if (holder.released) {
        throw stopped();
      }
      commit.run();
    }
  }

  String key() {
    return key;
  }

  @Override
  public synchronized void close() throws IOException {
    released = true;
    release.close();
  }

  /**
   * An interrupt ends the thread that holds the lock, and not those to which Spark has passed the
   * work.
   */
  private static Optional<FolderLock> holderFor(String key, SparkContext context)
      throws IOException {
    Optional<String> token = Optional.ofNullable(context.getLocalProperty(PROPERTY_PREFIX + key));
    return token.isEmpty()
        ? Optional.empty()
        : Optional.of(token.map(HELD::get).orElseThrow(FolderLock::stopped));
  }

  private static IOException stopped() {
    return new InterruptedIOException("The command was stopped, so nothing was written.");
  }
}
