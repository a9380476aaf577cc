package dev.kiln.workspace;

import dev.kiln.dbfs.DbfsAccess;
import dev.kiln.dbfs.DbfsFolder;
import dev.kiln.dbfs.MountTable;
import dev.kiln.home.Home;
import dev.kiln.home.Installation;
import dev.kiln.home.Redactor;
import dev.kiln.kernel.Kernel;
import dev.kiln.kernel.loading.CellClassLoader;
import dev.kiln.kernel.loading.SharedClassLoader;
import dev.kiln.kernel.output.Output;
import dev.kiln.magics.maven.Libraries;
import dev.kiln.spark.engine.internal.CometSession;
import dev.kiln.spark.session.Jobs;
import dev.kiln.spark.session.Rehearsal;
import dev.kiln.spark.session.SparkRuntime;
import dev.kiln.spark.streams.Streams;
import dev.kiln.spark.tasks.CellClassFiles;
import dev.kiln.spark.writes.internal.Journal;
import dev.kiln.workspace.requests.Parameters;
import dev.kiln.workspace.requests.ProgressReporter;
import dev.kiln.workspace.requests.SparkRequests;
import dev.kiln.workspace.requests.StreamReports;
import dev.kiln.workspace.requests.TableRequests;
import dev.kiln.workspace.tasks.KilledTaskStopper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/**
 * What the notebooks of one process share: the home, the libraries and the Spark application.
 * Thread-safe.
 */
public final class Workspace {
  private final Home home;
  private final Installation installation;
  private final Path scratch;
  private final SharedClassLoader loader;
  private final Output output = new Output(new Redaction());
  private final DbfsAccess dbfs;
  private final Libraries libraries;
  private final Jobs jobs =
      new Jobs(() -> notebookOfThread().map(notebook -> notebook.session().jobs()));
  private final SparkRuntime spark;

  /** The open notebooks, oldest first. */
  private final List<NotebookContext> notebooks = new CopyOnWriteArrayList<>();

  private @Nullable SparkContext announced;

  /**
   * Prepares the home, and begins to start Spark in the background.
   *
   * @param scratch an empty folder that lasts as long as the process
   */
  public Workspace(
      Home home,
      Installation installation,
      Path scratch,
      SharedClassLoader loader,
      Rehearsal rehearsal)
      throws IOException {
    this.loader = loader;
    this.home = home;
    this.installation = installation;
    this.scratch = scratch;
    Redactor.PROCESS.addSettings(System.getenv());
    new DbfsFolder(home).prepare(installation);
    // Reading the mounts hides their credentials before anything can print them.
    new MountTable(home).read();
    CellClassFiles.create(scratch);
    dbfs = new DbfsAccess(home);
    libraries = new Libraries(home, installation, loader, scratch);
    spark =
        new SparkRuntime(
            home,
            scratch,
            loader,
            List.of(KilledTaskStopper.class.getName()),
            libraries::jars,
            jobs,
            rehearsal);
  }

  /** Opens the notebook that a front end talks to. Its compiler starts in the background. */
  public NotebookContext openNotebook() {
    NotebookContext notebook = NotebookContext.topLevel(this, new Kernel(output, loader));
    Kernel kernel = notebook.kernel();
    new TableRequests(spark, notebook.display().results(), dbfs).addTo(kernel);
    new SparkRequests(spark).addTo(kernel);
    Parameters.addTo(kernel, notebook.dbutils().widgets);
    StreamReports.addTo(kernel, Streams.PROCESS);
    ProgressReporter.start(spark, notebook.session().jobs(), output);
    return notebook;
  }

  Home home() {
    return home;
  }

  Installation installation() {
    return installation;
  }

  Path scratch() {
    return scratch;
  }

  DbfsAccess dbfs() {
    return dbfs;
  }

  Libraries libraries() {
    return libraries;
  }

  SparkRuntime spark() {
    return spark;
  }

  Jobs jobs() {
    return jobs;
  }

  void opened(NotebookContext notebook) {
    notebooks.add(notebook);
  }

  void closed(NotebookContext notebook) {
    notebooks.remove(notebook);
  }

  /** Says that Spark is ready, to the first notebook that uses it. */
  synchronized void announce(SparkContext context, Output to) {
    if (context.equals(announced)) {
      return;
    }
    if (announced != null) {
      to.warn(
          "Spark had been stopped, so this is a new session. Earlier Datasets, temporary views and registered UDFs went with the old one.");
    }
    announced = context;
    libraries.takeWarnings().forEach(to::warn);
    to.println(
        "Spark %s is ready as spark and sc (master %s, app id %s).%s"
            .formatted(
                context.version(),
                context.master(),
                context.applicationId(),
                SparkRuntime.uiLink(context, "/jobs/?").map(link -> " UI: " + link).orElse("")));
  }

  /**
   * So that file commands and the shell, like queries, never see what a killed kernel left half
   * done.
   */
  void recoverTables(Output to) {
    try {
      if (Journal.hasAbandonedChanges(home)) {
        Journal.recover(spark.await());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (IOException | UncheckedIOException e) {
      // The cell may be the one that mends the settings or makes room on the disk.
      to.warn("A write that was cut short can't be finished yet: " + e.getMessage());
    }
  }

  /** Spark's own threads run no cell code, but have the session of the query that they work for. */
  private Optional<NotebookContext> notebookOfThread() {
    Optional<SparkSession> active = CometSession.activeOwner();
    return CellClassLoader.ofCaller()
        .flatMap(cells -> cells.context(NotebookContext.class))
        .filter(notebooks::contains)
        .or(
            () ->
                notebooks.stream()
                    .filter(
                        notebook ->
                            notebook.session().running().equals(active) && active.isPresent())
                    .findFirst())
        .or(() -> notebooks.stream().findFirst());
  }
}
