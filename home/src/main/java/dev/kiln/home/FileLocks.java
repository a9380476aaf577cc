package dev.kiln.home;

import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** Mutual exclusion between the processes of a home. A process's death frees its locks. */
public final class FileLocks {
  private static final Duration RETRY = Duration.ofMillis(5);

  /** File locks belong to the whole JVM, so its threads queue here first. */
  private static final Map<Path, ReentrantLock> WITHIN_JVM = new ConcurrentHashMap<>();

  /** Work that may fail as file operations do. */
  public interface Work<T> {
    T run() throws IOException;
  }

  /** The same, with no result. */
  public interface Action {
    void run() throws IOException;
  }

  private FileLocks() {}

  /** Waits for the lock. The same thread must close the result. */
  public static Closeable acquire(Path lockFile) throws IOException {
    ReentrantLock local = WITHIN_JVM.computeIfAbsent(lockFile, unused -> new ReentrantLock());
    try {
      local.lockInterruptibly();
      FileChannel channel = null;
      try {
        channel = open(lockFile);
        // Waiting in lock() would let the system mistake two processes' threads for a deadlock.
        while (channel.tryLock() == null) {
          Thread.sleep(RETRY.toMillis());
        }
        FileChannel locked = channel;
        return () -> release(locked, local);
      } catch (IOException | InterruptedException | RuntimeException e) {
        release(channel, local);
        throw e;
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Interrupted while waiting for " + lockFile);
    }
  }

  public static <T> T holding(Path lockFile, Work<T> work) throws IOException {
    try (Closeable unused = acquire(lockFile)) {
      return work.run();
    }
  }

  public static void run(Path lockFile, Action action) throws IOException {
    try (Closeable unused = acquire(lockFile)) {
      action.run();
    }
  }

  private static void release(@Nullable FileChannel channel, ReentrantLock local)
      throws IOException {
    try {
      if (channel != null) {
        channel.close();
      }
    } finally {
      local.unlock();
    }
  }

  public static FileChannel open(Path lockFile) throws IOException {
    return FileChannel.open(
        lockFile, StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE);
  }
}
