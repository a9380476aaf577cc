package dev.kiln.spark.session;

import dev.kiln.home.FileLocks;
import dev.kiln.home.Home;
import dev.kiln.spark.catalog.internal.CatalogSettings;
import dev.kiln.spark.session.internal.HookedSparkContext;
import dev.kiln.spark.tasks.NotebookPlugin;
import dev.kiln.spark.writes.internal.WriteExtensions;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.SparkSession;
import scala.Option;

/**
 * The kernel's one Spark session. It starts in the background, and again when it is asked for after
 * it has stopped or failed to start. Thread-safe.
 */
public final class SparkRuntime {
  private final Home home;
  private final Path scratch;
  private final ClassLoader cellLoader;
  private final List<String> plugins;
  private final Jobs jobs;
  private final Rehearsal rehearsal;
  private final FileLocks.Work<List<Path>> addedJars;
  private volatile FutureTask<SparkSession> session;
  private boolean failureWasTold;

  /**
   * Begins to start Spark.
   *
   * @param plugins class names for {@code spark.plugins}, beside Kiln's own
   * @param addedJars gives the libraries that executors need, and may have to fetch them first
   */
  public SparkRuntime(
      Home home,
      Path scratch,
      ClassLoader cellLoader,
      List<String> plugins,
      FileLocks.Work<List<Path>> addedJars,
      Jobs jobs,
      Rehearsal rehearsal) {
    this.addedJars = addedJars;
    this.home = home;
    this.scratch = scratch;
    this.cellLoader = cellLoader;
    this.plugins =
        Stream.concat(Stream.of(NotebookPlugin.class.getName()), plugins.stream()).toList();
    this.jobs = jobs;
    this.rehearsal = rehearsal;
    this.session = begin();
  }

  /** The running session, after waiting for it. */
  public SparkSession await() throws InterruptedException, IOException {
    FutureTask<SparkSession> awaited;
    synchronized (this) {
      if (session.isDone()
          && (failureWasTold || started().filter(SparkRuntime::isStopped).isPresent())) {
        failureWasTold = false;
        session = begin();
      }
      awaited = session;
    }
    try {
      SparkSession ready = awaited.get();
      if (SparkSession.getActiveSession().forall(SparkRuntime::isStopped)) {
        SparkSession.setActiveSession(ready);
      }
      return ready;
    } catch (ExecutionException e) {
      synchronized (this) {
        failureWasTold = true;
      }
      throw new IOException(
          "Spark could not start. Its settings are in " + home.sparkDefaultsFile(), e.getCause());
    }
  }

  /** The session if it is running now. */
  public Optional<SparkSession> running() {
    return started().filter(ready -> !isStopped(ready));
  }

  /** Sends a jar that was added after the start to the executors. */
  public void addJar(Path jar) throws InterruptedException, IOException {
    SparkContext context = await().sparkContext();

    if (!context.isLocal()) {
      context.addJar(asJar(jar));
    }
  }

  /**
   * The address of a page of Spark's UI, with its token.
   *
   * @param page a path and query that ends in {@code ?} or {@code &}
   */
  public static Optional<String> uiLink(SparkContext context, String page) {
    Option<String> address = context.uiWebUrl();
    return address.isEmpty()
        ? Optional.empty()
        : Optional.of(
            UiGuard.withToken("http://127.0.0.1:" + URI.create(address.get()).getPort() + page));
  }

  /** Executors take no folder of classes. */
  private String asJar(Path entry) throws IOException {
    if (!Files.isDirectory(entry)) {
      return entry.toUri().toString();
    }
    Path jar = scratch.resolve("classes-" + UUID.randomUUID() + ".jar");
    if (ToolProvider.findFirst("jar")
            .orElseThrow()
            .run(System.out, System.err, "cfM", jar.toString(), "-C", entry.toString(), ".")
        != 0) {
      throw new IOException(entry + " could not be packed for the executors.");
    }
    return jar.toUri().toString();
  }

  private Optional<SparkSession> started() {
    FutureTask<SparkSession> current = session;
    try {
      return current.isDone() ? Optional.of(current.get()) : Optional.empty();
    } catch (ExecutionException | InterruptedException e) {
      return Optional.empty();
    }
  }

  private static boolean isStopped(SparkSession session) {
    return session.sparkContext().isStopped();
  }

  private FutureTask<SparkSession> begin() {
    FutureTask<SparkSession> task = new FutureTask<>(this::rehearseAndStart);
    Runnable work =
        () -> {
          task.run();
          running().ifPresent(rehearsal::finish);
        };
    // Spark's threads descend from this one, and must not belong to whichever cell asked.
    Thread thread = new Thread(null, work, "kiln-spark-start", 0, false);
    thread.setDaemon(true);
    thread.setContextClassLoader(cellLoader);
    thread.start();
    return task;
  }

  private SparkSession rehearseAndStart() throws IOException {
    SparkSession first = start();
    if (!rehearsal.isWanted()) {
      return first;
    }
    try (first) {
      rehearsal.perform(first, scratch);
    }
    return start();
  }

  private SparkSession start() throws IOException {
    List<Path> jars = addedJars.run();
    SparkContext context = new HookedSparkContext(SparkSettings.read(home, scratch, plugins), jobs);
    try {
      context.addSparkListener(jobs);
      if (!context.isLocal()) {
        for (Path jar : jars) {
          context.addJar(asJar(jar));
        }
      }
      SparkSession started = WriteExtensions.createSession(context);
      // This builds the session's state now, while no cell waits for it.
      CatalogSettings.refresh(started);
      return started;
    } catch (IOException | RuntimeException e) {
      context.stop();
      throw e;
    }
  }
}
