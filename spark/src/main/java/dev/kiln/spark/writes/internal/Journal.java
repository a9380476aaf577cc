package dev.kiln.spark.writes.internal;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.kiln.dbfs.DbfsFileSystem;
import dev.kiln.home.AtomicFiles;
import dev.kiln.home.FileLocks;
import dev.kiln.home.Home;
import dev.kiln.home.Tokens;
import dev.kiln.spark.log.Notices;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalog;

/**
 * The changes to folders and tables that are under way in a home. Each is a file that says what is
 * left to do if its process dies now, beside a lock that the process holds. Whoever finds the lock
 * free does the rest, before reading or writing any table. Thread-safe.
 */
public final class Journal {
  private static final ObjectMapper JSON =
      JsonMapper.builder().registerSubtypes(Step.class.getPermittedSubclasses()).build();
  private static final String SUFFIX = ".json";
  private static final Duration RETRY_INTERVAL = Duration.ofMinutes(1);

  /**
   * Closing any channel to a file frees the process's lock on it, so recovery must pass over these.
   */
  private static final Set<String> OPEN_HERE = ConcurrentHashMap.newKeySet();

  private static final Map<String, Instant> FAILED_AT = new ConcurrentHashMap<>();
  private static final AtomicLong LAST_NUMBER = new AtomicLong();
  private static final ThreadLocal<Boolean> RECOVERING = ThreadLocal.withInitial(() -> false);

  /** A phase is struck out before the next begins, whose work it would undo if it ran again. */
  record Plan(List<List<Step>> phases) {}

  private final Home home;
  private final Configuration conf;
  private final Supplier<ExternalCatalog> catalog;

  Journal(Configuration conf, Supplier<ExternalCatalog> catalog) {
    this.home = DbfsFileSystem.homeOf(conf);
    this.conf = conf;
    this.catalog = catalog;
  }

  static Journal of(SparkSession session, Configuration conf) {
    return new Journal(conf, () -> session.sharedState().externalCatalog());
  }

  /** Whether some process has died, or failed, in the middle of a change. */
  public static boolean hasAbandonedChanges(Home home) {
    try {
      return !dueIn(home).isEmpty()
          && FileLocks.holding(
              recoveryLock(home),
              () -> {
                for (String name : dueIn(home)) {
                  try (FileChannel channel =
                      FileLocks.open(home.pendingChanges().resolve(name + ".lock"))) {
                    if (channel.tryLock() != null) {
                      return true;
                    }
                  }
                }
                return false;
              });
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Finishes or undoes the abandoned changes. It costs one listing of a folder if there are none.
   */
  public static void recover(SparkSession session) {
    if (!dueIn(DbfsFileSystem.homeOf(session.sparkContext().hadoopConfiguration())).isEmpty()) {
      try {
        of(session, session.sparkContext().hadoopConfiguration()).recover(name -> false);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  /**
   * The same, for the new holder of a folder's lock. It fails if that folder can't be put right.
   */
  void recoverFolder(String key) throws IOException {
    recover(name -> name.contains(key));
  }

  /**
   * The same for a table that is about to be dropped. Returns the changes that can't be finished.
   */
  List<String> tryToRecoverFolder(String key) throws IOException {
    try {
      recoverFolder(key);
      return List.of();
    } catch (IOException e) {
      if (Thread.currentThread().isInterrupted()) {
        throw e;
      }
      return namesIn(home).stream().filter(name -> name.contains(key)).toList();
    }
  }

  /** Forgets changes whose table has been dropped. An interrupt is kept for afterwards. */
  void giveUp(Set<String> names) throws IOException {
    boolean interrupted = Thread.interrupted();
    try {
      for (String name : names) {
        FileLocks.run(
            recoveryLock(home),
            () -> {
              try (Entry entry = new Entry(name)) {
                entry.discard();
              }
            });
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  static boolean isRecovering() {
    return RECOVERING.get();
  }

  /** Begins a change to the folder that has this {@link WriteLocks#keyOf key}. */
  Entry begin(String key) throws IOException {
    Files.createDirectories(home.pendingChanges());
    long number = LAST_NUMBER.updateAndGet(last -> Math.max(last + 1, System.currentTimeMillis()));
    Entry entry = new Entry(number + "-" + key + "-" + Tokens.create());
    OPEN_HERE.add(entry.name);
    entry.lock.lock();
    return entry;
  }

  /** Makes a change. If it fails or is killed, the steps put right whatever it has left. */
  void coverAndRepair(String key, List<Step> steps, Runnable change) throws IOException {
    try (Entry entry = begin(key)) {
      entry.plan(List.of(steps));
      try {
        change.run();
      } catch (Throwable failure) {
        entry.finishAfter(failure);
        throw failure;
      }
      entry.discard();
    }
  }

  /**
   * Makes a change that the steps carry through after a kill. One that was refused stays undone.
   */
  void coverOnlyAKill(String key, List<Step> steps, Runnable change) throws IOException {
    try (Entry entry = begin(key)) {
      entry.plan(List.of(steps));
      try {
        change.run();
      } finally {
        entry.discard();
      }
    }
  }

  private void recover(Predicate<String> required) throws IOException {
    if (isRecovering() || namesIn(home).isEmpty()) {
      return;
    }
    RECOVERING.set(true);
    try (Closeable unused = FileLocks.acquire(recoveryLock(home))) {
      // The latest first, since it may be part of an earlier one.
      for (String name : namesIn(home).stream().sorted(Comparator.reverseOrder()).toList()) {
        if (required.test(name) || isDue(name)) {
          recover(name, required.test(name));
        }
      }
    } finally {
      RECOVERING.remove();
    }
  }

  private void recover(String name, boolean required) throws IOException {
    try (Entry entry = new Entry(name)) {
      // A dying process frees its locks one by one.
      if ((required ? entry.lock.lock() : entry.lock.tryLock()) != null) {
        entry.finish();
      }
    } catch (Exception e) {
      FAILED_AT.put(name, Instant.now());
      String problem =
          "A write that was cut short can't be finished yet, so its table may be incomplete. It is tried again later; to give it up, delete "
              + home.pendingChanges().resolve(name + SUFFIX);
      if (required) {
        throw new IOException(problem, e);
      }
      Notices.LOG.warn(problem, e);
    }
  }

  private static List<String> namesIn(Home home) {
    return Stream.ofNullable(home.pendingChanges().toFile().list())
        .flatMap(Arrays::stream)
        .filter(file -> file.endsWith(SUFFIX))
        .map(file -> file.substring(0, file.length() - SUFFIX.length()))
        .filter(name -> !OPEN_HERE.contains(name))
        .toList();
  }

  private static List<String> dueIn(Home home) {
    return namesIn(home).stream().filter(Journal::isDue).toList();
  }

  private static boolean isDue(String name) {
    return FAILED_AT.getOrDefault(name, Instant.EPOCH).plus(RETRY_INTERVAL).isBefore(Instant.now());
  }

  private static Path recoveryLock(Home home) {
    return home.run().resolve("recovery.lock");
  }

  /** One change. Closing it with work left hands that work to whoever comes next. */
  final class Entry implements Closeable {
    private final String name;
    private final Path file;
    private final FileChannel lock;

    private Entry(String name) throws IOException {
      this.name = name;
      file = home.pendingChanges().resolve(name + SUFFIX);
      lock = FileLocks.open(file.resolveSibling(name + ".lock"));
    }

    /** Says what is left to do from now on, in place of what was said before. */
    void plan(List<List<Step>> phases) throws IOException {
      AtomicFiles.writePrivate(file, JSON.writeValueAsBytes(new Plan(phases)));
    }

    /** Does what is left. An interrupt that came before is kept for afterwards. */
    void finish() throws IOException {
      boolean interrupted = Thread.interrupted();
      try {
        List<List<Step>> phases =
            Files.exists(file) ? JSON.readValue(file.toFile(), Plan.class).phases() : List.of();
        for (int i = 0; i < phases.size(); i++) {
          if (i > 0 && !phases.get(i - 1).isEmpty()) {
            plan(phases.subList(i, phases.size()));
          }
          for (Step step : phases.get(i)) {
            step.run(conf, catalog);
          }
        }
        discard();
      } finally {
        if (interrupted) {
          Thread.currentThread().interrupt();
        }
      }
    }

    /** Tidies up after a failure, which stays the one that the caller reports. */
    void finishAfter(Throwable failure) {
      try {
        finish();
      } catch (Exception e) {
        failure.addSuppressed(e);
      }
    }

    /** Says that nothing is left to do. */
    void discard() throws IOException {
      Files.deleteIfExists(file);
    }

    @Override
    public void close() throws IOException {
      try (lock) {
        if (!Files.exists(file)) {
          Files.deleteIfExists(file.resolveSibling(name + ".lock"));
        }
      } finally {
        OPEN_HERE.remove(name);
      }
    }
  }
}
