package dev.kiln.runner;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kiln.formats.Ipynb;
import dev.kiln.formats.NotebookFiles;
import dev.kiln.home.AtomicFiles;
import dev.kiln.home.Home;
import dev.kiln.home.Redactor;
import dev.kiln.home.TaskFolders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs notebooks, each in a fresh kernel, and writes the reports. */
public final class Runner {
  /** The exit code for bad usage, or a notebook that can't be read or written. */
  public static final int UNUSABLE = 2;

  private static final Duration CANCEL_DEADLINE = Duration.ofSeconds(40);

  /**
   * The files to write. Each is null if it isn't wanted.
   *
   * @param output the notebook with its outputs, or a folder for several
   */
  public record Reports(@Nullable Path output, @Nullable Path junit, @Nullable Path html) {}

  private final List<Path> paths;
  private final RunOptions options;
  private final Reports reports;
  private final ProgressLog log = new ProgressLog(System.out);

  /** Set when the user presses Ctrl-C. */
  private volatile boolean cancelled;

  /** Takes notebooks, Databricks exports, or folders of them. */
  public Runner(List<Path> paths, RunOptions options, Reports reports) {
    this.paths = paths;
    this.options = options;
    this.reports = reports;
  }

  /** Returns the exit code. */
  public int run() throws Exception {
    Redactor.PROCESS.addSettings(options.parameters());
    List<NotebookFiles.Found> found = new ArrayList<>();
    for (Path path : paths) {
      found.addAll(NotebookFiles.find(path));
    }
    List<NotebookFiles.Found> notebooks = NotebookFiles.withDistinctNames(found);
    // Found now, and not after an hour's run.
    for (Path target :
        Stream.concat(
                Stream.of(reports.junit(), reports.html()),
                notebooks.stream().map(each -> outputOf(each, notebooks)))
            .filter(Objects::nonNull)
            .toList()) {
      if (Files.isDirectory(target)
          || !Files.isWritable(Files.createDirectories(target.toAbsolutePath().getParent()))) {
        throw new IOException(target + " can't be written: name a file in a writable folder.");
      }
    }

    CompletableFuture<Boolean> finished = new CompletableFuture<>();
    Runtime.getRuntime().addShutdownHook(new Thread(() -> cancel(finished), "kiln-cancel"));
    try (ThrowawayHome throwaway = new ThrowawayHome()) {
      List<RunReport> results =
          runAll(
              notebooks,
              options.isolated() ? throwaway.home() : Home.fromEnvironment().open(),
              throwaway.home().run());
      if (reports.junit() != null) {
        AtomicFiles.write(reports.junit(), JunitReport.of(results).getBytes(UTF_8));
      }
      if (reports.html() != null) {
        AtomicFiles.write(reports.html(), HtmlReport.of(results).getBytes(UTF_8));
      }
      return results.stream()
          .map(RunReport::status)
          .max(Comparator.naturalOrder())
          .orElseThrow()
          .exitCode;
    } finally {
      finished.complete(true);
    }
  }

  /** Holds the JVM's exit back until what has run so far is written. */
  private void cancel(CompletableFuture<Boolean> finished) {
    cancelled = true;
    finished.completeOnTimeout(false, CANCEL_DEADLINE.toSeconds(), TimeUnit.SECONDS).join();
  }

  private List<RunReport> runAll(List<NotebookFiles.Found> notebooks, Home home, Path unpacked)
      throws Exception {
    List<RunParameters> parameters =
        RunParameters.of(
            options.parameters(), notebooks.stream().map(NotebookFiles.Found::notebook).toList());
    List<Callable<RunReport>> runs = new ArrayList<>();
    TaskFolders tasks = new TaskFolders(unpacked.resolve("tasks"));
    for (NotebookFiles.Found each : notebooks) {
      // An archive's notebooks are laid out as files, so that they can %run each other.
      Path file =
          each.isInArchive()
              ? unpacked.resolve("notebooks").resolve(each.name() + ".ipynb")
              : each.file();
      if (each.isInArchive()) {
        Ipynb.write(each.notebook(), file);
      }
      String label = each.file() + (each.isInArchive() ? "/" + each.name() : "");
      NotebookRun run =
          new NotebookRun(
              label,
              file,
              each.notebook(),
              options,
              parameters.get(runs.size()),
              log,
              () -> cancelled);
      Path task = tasks.add(runs.size(), each.name().substring(each.name().lastIndexOf('/') + 1));
      runs.add(
          () -> {
            try {
              return save(
                  run.run(home, TaskFolders.environmentOf(task)), outputOf(each, notebooks));
            } finally {
              TaskFolders.end(task);
            }
          });
    }
    ExecutorService pool = Executors.newFixedThreadPool(options.jobs());
    try {
      List<RunReport> results = new ArrayList<>();
      for (Future<RunReport> run : pool.invokeAll(runs)) {
        results.add(run.get());
      }
      return results;
    } catch (ExecutionException e) {
      throw e.getCause() instanceof Exception cause ? cause : e;
    } finally {
      pool.shutdown();
    }
  }

  private static RunReport save(RunReport report, @Nullable Path target) throws IOException {
    if (target != null) {
      Ipynb.write(report.notebook(), target);
    }
    return report;
  }

  private @Nullable Path outputOf(NotebookFiles.Found notebook, List<NotebookFiles.Found> all) {
    boolean toFolder =
        all.size() > 1
            || Files.isDirectory(paths.get(0))
            || (reports.output() != null && Files.isDirectory(reports.output()));
    return reports.output() != null && toFolder
        ? reports.output().resolve(notebook.name() + ".ipynb")
        : reports.output();
  }
}
