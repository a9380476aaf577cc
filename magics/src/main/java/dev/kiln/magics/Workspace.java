package dev.kiln.magics;

import dev.kiln.dbfs.DbfsFolder;
import dev.kiln.dbfs.MountTable;
import dev.kiln.home.Home;
import dev.kiln.home.Installation;
import dev.kiln.home.Redactor;
import dev.kiln.home.SecretStore;
import dev.kiln.kernel.Kernel;
import dev.kiln.kernel.bytecode.CellNames;
import dev.kiln.kernel.output.Output;
import dev.kiln.kernel.output.OutputFilter;
import dev.kiln.magics.cells.LiteralCompleter;
import dev.kiln.magics.cells.SparkAccess;
import dev.kiln.magics.cells.SparkCells;
import dev.kiln.magics.dbutils.Data;
import dev.kiln.magics.dbutils.DbUtils;
import dev.kiln.magics.dbutils.DbfsAccess;
import dev.kiln.magics.dbutils.FileInfo;
import dev.kiln.magics.dbutils.Fs;
import dev.kiln.magics.dbutils.Secrets;
import dev.kiln.magics.dbutils.Widgets;
import dev.kiln.magics.display.Display;
import dev.kiln.magics.display.FileStoreImages;
import dev.kiln.magics.display.MarkdownMagic;
import dev.kiln.magics.errors.JavaAdvice;
import dev.kiln.magics.errors.SparkAdvice;
import dev.kiln.magics.exercises.Exercises;
import dev.kiln.magics.fs.FsCommand;
import dev.kiln.magics.fs.FsMagic;
import dev.kiln.magics.fs.PathCompleter;
import dev.kiln.magics.lab.FileRequests;
import dev.kiln.magics.lab.SparkRequests;
import dev.kiln.magics.maven.MavenMagic;
import dev.kiln.magics.notebooks.CallStack;
import dev.kiln.magics.notebooks.NotebookUtils;
import dev.kiln.magics.notebooks.Parameters;
import dev.kiln.magics.notebooks.RunMagic;
import dev.kiln.magics.notebooks.StreamReports;
import dev.kiln.magics.shell.ShellMagic;
import dev.kiln.magics.sql.SqlCompleter;
import dev.kiln.magics.sql.SqlMagic;
import dev.kiln.spark.log.KernelLog;
import dev.kiln.spark.session.Rehearsal;
import dev.kiln.spark.streams.Streams;
import dev.kiln.spark.tasks.CellClassFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/**
 * Puts a notebook's kernel together: Spark, DBFS, the magics and the names that cells start with.
 */
public final class Workspace {
  /** What every cell has imported. */
  public static final List<String> IMPORTS =
      List.of(
          "java.io.*",
          "java.math.*",
          "java.nio.file.*",
          "java.time.*",
          "java.util.*",
          "java.util.function.*",
          "java.util.stream.*",
          "org.apache.spark.SparkConf",
          "org.apache.spark.api.java.*",
          "org.apache.spark.api.java.function.*",
          "org.apache.spark.sql.*",
          "org.apache.spark.sql.types.*",
          "org.apache.spark.sql.expressions.Window",
          "org.apache.spark.sql.expressions.WindowSpec",
          "org.apache.spark.sql.expressions.UserDefinedFunction",
          "scala.Tuple2",
          // Spark has these two names as well.
          "java.util.Optional",
          "java.util.function.Function",
          FileInfo.class.getName(),
          "static org.apache.spark.sql.functions.*",
          "static " + Prelude.class.getName() + ".*");

  private static @Nullable Workspace current;

  private final Home home;
  private final Path scratch;
  private final SparkAccess spark;
  private final DbfsAccess dbfs;
  private final Display display;
  private final Exercises exercises;
  private final CallStack notebooks = new CallStack();

  private Workspace(Home home, Path scratch, Kernel kernel, Rehearsal rehearsal) {
    this.home = home;
    this.scratch = scratch;
    spark = new SparkAccess(home, scratch, kernel, rehearsal);
    dbfs = new DbfsAccess(home);
    exercises = new Exercises(kernel.output());
    kernel.onCellEnd(exercises::cellEnded);
    display = new Display(kernel.output(), new FileStoreImages(dbfs, kernel.output()::warn));
  }

  /** Gives a kernel its magics and names, and returns its {@code dbutils}. */
  private DbUtils equip(Kernel kernel) {
    Output output = kernel.output();
    Widgets widgets = new Widgets(display::showWidget);
    Fs fs = new Fs(dbfs, output::println);
    PathCompleter paths = new PathCompleter(dbfs);
    SqlCompleter sqlCompleter = new SqlCompleter(spark);
    List.of(
            new FsMagic(new FsCommand(fs, dbfs), display, paths),
            new ShellMagic(home, scratch, output, paths),
            new SqlMagic(spark, widgets, display, sqlCompleter),
            new MarkdownMagic(display),
            new RunMagic(kernel, notebooks, widgets),
            new MavenMagic(output, spark))
        .forEach(kernel.magics()::add);
    SparkCells.install(
        kernel, spark, scratch, new LiteralCompleter(kernel.java(), paths, sqlCompleter));
    kernel.onInterrupt(spark::cancelJobs);
    kernel.errors().add(new JavaAdvice(home));
    kernel.errors().add(new SparkAdvice(home));
    kernel.java().start(spark::addedJars, IMPORTS, timeForCompiler(kernel));
    NotebookUtils notebook =
        new NotebookUtils(notebooks, (arguments, work) -> withSibling(kernel, arguments, work));
    return new DbUtils(
        fs,
        new Secrets(new SecretStore(home, System.getenv())),
        widgets,
        new Data(display),
        notebook);
  }

  /**
   * With few cores, a first cell that isn't Java shouldn't have to share them with the compiler.
   */
  private static CompletableFuture<Boolean> timeForCompiler(Kernel kernel) {
    CompletableFuture<Boolean> time = new CompletableFuture<>();
    AtomicBoolean busy = new AtomicBoolean();
    kernel.onCellStart(() -> busy.set(true));
    kernel.onCellEnd(result -> time.complete(true));
    long idleSeconds = Runtime.getRuntime().availableProcessors() > 2 ? 0 : 3;
    CompletableFuture.delayedExecutor(idleSeconds, TimeUnit.SECONDS)
        .execute(
            () -> {
              if (!busy.get()) {
                time.complete(true);
              }
            });
    return time;
  }

  /** The names that cells start with are static, so they are the sibling's while it works. */
  private String withSibling(
      Kernel parent, Map<String, String> arguments, Function<Kernel, String> work) {
    Kernel sibling = parent.newSibling();
    DbUtils outer = Prelude.dbutils;
    Dataset<Row> lastQuery = Prelude._sqldf;
    Prelude.dbutils = equip(sibling);
    Prelude.dbutils.widgets.pass(arguments);
    Prelude._sqldf = null;
    try {
      return spark.inNewSession(() -> work.apply(sibling));
    } finally {
      Prelude.dbutils = outer;
      Prelude._sqldf = lastQuery;
      sibling.close();
    }
  }

  /**
   * Makes this process's kernel. Spark and the compiler go on starting in the background.
   *
   * @param scratch an empty folder that lasts as long as the process
   */
  public static Kernel open(Home home, Path scratch, Rehearsal rehearsal) throws IOException {

    Redactor.PROCESS.addSettings(System.getenv());
    KernelLog.open(home);
    new DbfsFolder(home).prepare(Installation.current());
    // Reading the mounts hides their credentials before anything can print them.
    new MountTable(home).read();
    CellClassFiles.create(scratch);
    Kernel kernel = new Kernel(new Output(new Redaction()), scratch);
    kernel.java().classes().loader().becomeSystemLoader();
    KernelLog.showWarningsOfUser(text -> kernel.output().warn(CellNames.plain(text)));
    current = new Workspace(home, scratch, kernel, rehearsal);
    Prelude.dbutils = current.equip(kernel);
    new FileRequests(current.dbfs, scratch).addTo(kernel);
    new SparkRequests(current.spark.runtime()).addTo(kernel);
    Parameters.addTo(kernel, Prelude.dbutils.widgets);
    StreamReports.addTo(kernel, Streams.PROCESS);
    return kernel;
  }

  /** The workspace, for the static methods that cells call. */
  public static Workspace current() {
    if (current == null || TaskContext.get() != null) {
      throw new IllegalStateException("This works only on the driver, not inside a Spark task.");
    }
    return current;
  }

  public Home home() {
    return home;
  }

  public SparkAccess spark() {
    return spark;
  }

  Exercises exercises() {
    return exercises;
  }

  Display display() {
    return display;
  }

  private static final class Redaction implements OutputFilter {
    @Override
    public String apply(String text) {
      return Redactor.PROCESS.redact(text);
    }

    @Override
    public int undecidedSuffix(String text, int leastChars) {
      return Redactor.PROCESS.undecidedSuffix(text, leastChars);
    }
  }
}
