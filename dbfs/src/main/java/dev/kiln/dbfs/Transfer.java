package dev.kiln.dbfs;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.nio.file.AtomicMoveNotSupportedException;
import java.nio.file.Files;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileAlreadyExistsException;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;

/** One copy or move, planned and checked in full before anything is written. */
final class Transfer {
  private static final Duration REPORT_INTERVAL = Duration.ofSeconds(2);
  private static final int BUFFER_BYTES = 1 << 16;

  /**
   * {@code behindLink} marks what is reached through a link, and so is not the move's to remove.
   */
  private record Step(FileStatus source, Path target, boolean behindLink) {}

  private final FileOperations files;
  private final Configuration conf;
  private final List<Step> steps = new ArrayList<>();
  private final String sourceIdentity;
  private long copiedBytes;
  private long totalBytes;
  private long nextReport;

  Transfer(FileOperations files, Configuration conf, Path from, Path to, boolean recurse)
      throws IOException {
    this.files = files;
    this.conf = conf;
    FileStatus source =
        files.status(from).orElseThrow(() -> new FileNotFoundException(from + " does not exist."));
    if (source.isDirectory() && !recurse) {
      throw new IllegalArgumentException(
          from + " is a folder. To take all of it, pass recurse = true (-r in %fs).");
    }
    sourceIdentity = StoreLocation.forReading(from, conf).identity();
    boolean landsInside =
        source.isFile() && files.status(to).filter(FileStatus::isDirectory).isPresent();
    plan(source, landsInside ? DbfsPaths.child(to, from.getName()) : to, false, new HashSet<>());
  }

  /** Does the whole move in one step, if both ends are on one disk and nothing is merged. */
  boolean rename() throws IOException {
    Step whole = steps.get(0);
    Optional<java.nio.file.Path> from =
        StoreLocation.forReading(whole.source().getPath(), conf).localFile();
    Optional<java.nio.file.Path> to = StoreLocation.forWriting(whole.target(), conf).localFile();
    if (from.isEmpty()
        || to.isEmpty()
        || Files.isSymbolicLink(from.get())
        || Files.exists(to.get())) {
      return false;
    }
    files.mkdirs(whole.target().getParent());
    try {
      Files.move(from.get(), to.get(), StandardCopyOption.ATOMIC_MOVE);
      return true;
    } catch (AtomicMoveNotSupportedException e) {
      return false;
    }
  }

  void copy(Consumer<String> progress) throws IOException {
    nextReport = System.nanoTime() + REPORT_INTERVAL.toNanos();
    if (steps.get(0).source().isFile()) {
      files.mkdirs(steps.get(0).target().getParent());
    }
    for (Step step : steps) {
      if (step.source().isDirectory()) {
        files.mkdirs(step.target());
      } else {
        try (InputStream in = files.open(step.source().getPath())) {
          StoreLocation.forWriting(step.target(), conf)
              .writeWhole(true, out -> pump(in, out, progress));
        }
      }
    }
  }

  /** Removes what was copied. A file that has come or changed since stays, with its folders. */
  void removeSources() throws IOException {
    for (int i = steps.size() - 1; i >= 0; i--) {
      FileStatus copied = steps.get(i).source();
      Path path = copied.getPath();
      Optional<FileStatus> now = steps.get(i).behindLink() ? Optional.empty() : files.status(path);
      if (now.isEmpty()) {
        continue;
      }
      boolean unchanged =
          copied.isDirectory()
              ? files.list(path).isEmpty()
              : (now.get().getLen() == copied.getLen()
                  && now.get().getModificationTime() == copied.getModificationTime());
      if (unchanged || isLink(path)) {
        files.remove(path, false);
      } else if (i == 0) {
        throw new IOException(
            path + " was written to during the move. What is new there was not moved.");
      }
    }
  }

  private boolean isLink(Path path) throws IOException {
    return StoreLocation.forReading(path, conf)
        .localFile()
        .filter(Files::isSymbolicLink)
        .isPresent();
  }

  private void plan(FileStatus source, Path target, boolean behindLink, Set<String> ancestors)
      throws IOException {
    String from = StoreLocation.forReading(source.getPath(), conf).identity();
    String to = StoreLocation.forWriting(target, conf).identity();
    if (DbfsPaths.isWithin(to, sourceIdentity) || DbfsPaths.isWithin(to, from)) {
      throw new IllegalArgumentException(
          source.getPath()
              + " can't be copied or moved onto or into itself, which is where "
              + target
              + " is.");
    }
    Optional<FileStatus> existing = files.status(target);
    if (existing.isPresent() && existing.get().isDirectory() != source.isDirectory()) {
      throw new FileAlreadyExistsException(
          target
              + (source.isDirectory() ? " is a file, and " : " is a folder, and ")
              + source.getPath()
              + " is not.");
    }
    steps.add(new Step(source, target, behindLink));
    totalBytes += source.getLen();
    if (source.isDirectory()) {
      if (!ancestors.add(from)) {
        throw new IOException(
            source.getPath()
                + " is a link to a folder that holds it, so the copy would never end.");
      }
      for (FileStatus child : files.list(source.getPath())) {
        checkInterrupt();
        plan(
            child,
            DbfsPaths.child(target, child.getPath().getName()),
            behindLink || isLink(source.getPath()),
            ancestors);
      }
      ancestors.remove(from);
    }
  }

  private void pump(InputStream in, OutputStream out, Consumer<String> progress)
      throws IOException {
    byte[] buffer = new byte[BUFFER_BYTES];
    for (int count; (count = in.read(buffer)) >= 0; ) {
      checkInterrupt();
      out.write(buffer, 0, count);
      copiedBytes += count;
      if (System.nanoTime() - nextReport > 0) {
        nextReport = System.nanoTime() + REPORT_INTERVAL.toNanos();
        progress.accept(
            String.format(
                Locale.ROOT, "Copied %,.1f of %,.1f MB", copiedBytes / 1e6, totalBytes / 1e6));
      }
    }
  }

  /** Clears the flag, so that the partial file can still be removed from a remote store. */
  private static void checkInterrupt() throws InterruptedIOException {
    if (Thread.interrupted()) {
      throw new InterruptedIOException("The copy was interrupted.");
    }
  }
}
