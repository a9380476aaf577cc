package dev.kiln.server.web;

import dev.kiln.dbfs.StoreLocation;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The uploads between {@code create} and {@code close}. Each gathers in a file that has no name, so
 * not even a crash leaves one behind. Thread-safe.
 */
final class Uploads {
  private static final Duration IDLE_LIMIT = Duration.ofMinutes(10);
  private static final int MAX_OPEN = 1000;

  /** Handles stay exact in JavaScript's numbers. */
  private static final long HANDLES = 1L << 53;

  /** Takes a finished upload to its place. */
  interface Delivery {
    void deliver(StoreLocation.Content content) throws IOException;
  }

  private static final class Upload {
    final FileChannel blocks;
    final Delivery delivery;
    volatile Instant lastUsed;

    Upload(FileChannel blocks, Delivery delivery, Instant lastUsed) {
      this.blocks = blocks;
      this.delivery = delivery;
      this.lastUsed = lastUsed;
    }
  }

  private final Map<Long, Upload> open = new ConcurrentHashMap<>();
  private final SecureRandom random = new SecureRandom();
  private final Path folder;
  private final InstantSource clock;

  Uploads(Path folder, InstantSource clock) {
    this.folder = folder;
    this.clock = clock;
  }

  synchronized long begin(Delivery delivery) throws IOException {
    if (open.size() >= MAX_OPEN) {
      throw new ApiError(429, "RESOURCE_EXHAUSTED", "1,000 uploads are open. Close some first.");
    }
    FileChannel blocks =
        FileChannel.open(
            Files.createTempFile(folder, "upload-", ""),
            StandardOpenOption.READ,
            StandardOpenOption.WRITE,
            StandardOpenOption.DELETE_ON_CLOSE);
    long handle = random.nextLong(1, HANDLES);
    open.put(handle, new Upload(blocks, delivery, clock.instant()));
    return handle;
  }

  void add(long handle, byte[] block) throws IOException {
    Upload upload = found(handle, open.get(handle));
    synchronized (upload) {
      found(handle, open.get(handle)).lastUsed = clock.instant();
      try {
        Channels.newOutputStream(upload.blocks).write(block);
      } catch (IOException e) {
        // Part of the block may be there, so the upload must never be closed as whole.
        discard(handle);
        throw e;
      }
    }
  }

  void finish(long handle) throws IOException {
    Upload upload = found(handle, open.remove(handle));
    synchronized (upload) {
      try (InputStream in = Channels.newInputStream(upload.blocks.position(0))) {
        upload.delivery.deliver(in::transferTo);
      }
    }
  }

  void discardIdle() {
    Instant oldest = clock.instant().minus(IDLE_LIMIT);
    open.forEach(
        (handle, upload) -> {
          if (upload.lastUsed.isBefore(oldest)) {
            discard(handle);
          }
        });
  }

  private void discard(long handle) {
    Upload upload = open.remove(handle);
    if (upload != null) {
      org.apache.hadoop.io.IOUtils.closeStream(upload.blocks);
    }
  }

  private static Upload found(long handle, @Nullable Upload upload) {
    if (upload == null) {
      throw ApiError.missing(
          "The handle " + handle + " is not open. One expires after 10 idle minutes.");
    }
    return upload;
  }
}
