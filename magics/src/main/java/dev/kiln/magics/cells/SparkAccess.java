package dev.kiln.magics.cells;

import dev.kiln.home.Home;
import dev.kiln.kernel.Kernel;
import dev.kiln.kernel.cell.Code;
import dev.kiln.kernel.output.Output;
import dev.kiln.magics.Prelude;
import dev.kiln.magics.lab.ProgressReporter;
import dev.kiln.magics.maven.Libraries;
import dev.kiln.spark.internal.CatalogSettings;
import dev.kiln.spark.session.Jobs;
import dev.kiln.spark.session.Rehearsal;
import dev.kiln.spark.session.SparkRuntime;
import dev.kiln.spark.writes.internal.Journal;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** Spark as a cell gets it: awaited, bound to {@code spark} and {@code sc}, and announced once. */
public final class SparkAccess {
  private final SparkRuntime runtime;
  private final Jobs jobs = new Jobs();
  private final Output output;
  private final Home home;
  private final Libraries libraries;

  /** While one notebook runs another, how that one gets its session from the kernel's. */
  private volatile UnaryOperator<SparkSession> scope = UnaryOperator.identity();

  private @Nullable SparkSession announced;

  public SparkAccess(Home home, Path scratch, Kernel kernel, Rehearsal rehearsal) {

    this.home = home;
    libraries = new Libraries(home, kernel.java().classes().loader());
    runtime =
        new SparkRuntime(
            home,
            scratch,
            kernel.java().classLoader(),
            List.of(KilledTaskStopper.class.getName()),
            libraries::jars,
            jobs,
            rehearsal);
    output = kernel.output();
    ProgressReporter.start(runtime, jobs, output);
    kernel.onCellStart(jobs::nextCell);
    kernel.onCellStart(this::recoverTables);
  }

  /** A way to add to the kernel's libraries, which returns the new jars. */
  public interface Addition {
    List<Path> addTo(Libraries libraries) throws IOException;
  }

  /** Adds libraries to the kernel and the executors, and returns the new jars. */
  public List<Path> add(Addition addition) throws IOException, InterruptedException {
    List<Path> jars = addition.addTo(libraries);
    libraries.takeWarnings().forEach(output::warn);
    for (Path jar : jars) {
      runtime.addJar(jar);
    }
    return jars;
  }

  /**
   * The added jars, for the compiler. If those of the settings can't be had, Spark's start says so.
   */
  public List<Path> addedJars() {
    return libraries.jarsAtHand();
  }

  /**
   * So that file commands and the shell, like queries, never see what a killed kernel left half
   * done.
   */
  private void recoverTables() {
    try {
      if (Journal.hasAbandonedChanges(home)) {
        Journal.recover(runtime.await());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (IOException | UncheckedIOException e) {
      // The cell may be the one that mends the settings or makes room on the disk.
      output.warn("A write that was cut short can't be finished yet: " + e.getMessage());
    }
  }

  public void cancelJobs() {
    runtime.running().ifPresent(session -> jobs.cancelCell(session.sparkContext()));
  }

  /** Does work whose cells get a session of their own, with its own views and settings. */
  public <T> T inNewSession(Supplier<T> work) {
    UnaryOperator<SparkSession> outer = scope;
    Map<SparkSession, SparkSession> own = new ConcurrentHashMap<>();
    scope = shared -> own.computeIfAbsent(shared, SparkSession::newSession);
    try {
      return work.get();
    } finally {
      scope = outer;
      runtime.running().map(outer).ifPresent(session -> Prelude.spark = session);
    }
  }

  public SparkRuntime runtime() {
    return runtime;
  }

  /** The session, with its next jobs and RDDs named after the code that is about to run. */
  public SparkSession sessionFor(Code code) throws IOException, InterruptedException {
    SparkSession session = session();
    session.sparkContext().setCallSite(code.cell().label() + " line " + code.at(0).line());
    return session;
  }

  public SparkSession session() throws IOException, InterruptedException {
    SparkSession shared = runtime.await();
    bind(shared);
    SparkSession session = scope.apply(shared);
    if (!session.equals(shared)) {
      Prelude.spark = session;
      SparkSession.setActiveSession(session);
    }
    CatalogSettings.refresh(session);
    return session;
  }

  private synchronized void bind(SparkSession session) {
    if (session.equals(announced)) {
      return;
    }
    SparkContext context = session.sparkContext();
    Prelude.spark = session;
    Prelude.sc = JavaSparkContext.fromSparkContext(context);
    if (announced != null) {
      output.warn(
          "Spark had been stopped, so this is a new session. Earlier Datasets, temporary views and registered UDFs went with the old one.");
    }
    announced = session;
    libraries.takeWarnings().forEach(output::warn);
    output.println(
        "Spark %s is ready as spark and sc (master %s, app id %s).%s"
            .formatted(
                context.version(),
                context.master(),
                context.applicationId(),
                SparkRuntime.uiLink(context, "/jobs/?").map(link -> " UI: " + link).orElse("")));
  }
}
