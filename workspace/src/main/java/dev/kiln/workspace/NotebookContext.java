package dev.kiln.workspace;

import dev.kiln.display.Display;
import dev.kiln.display.images.FileStoreImages;
import dev.kiln.home.Home;
import dev.kiln.home.SecretStore;
import dev.kiln.kernel.Kernel;
import dev.kiln.kernel.loading.CellClassLoader;
import dev.kiln.kernel.output.Output;
import dev.kiln.kernel.runtime.Threads;
import dev.kiln.languages.Host;
import dev.kiln.languages.python.Python;
import dev.kiln.languages.python.PythonMagic;
import dev.kiln.languages.scala.ScalaMagic;
import dev.kiln.magics.dbutils.Data;
import dev.kiln.magics.dbutils.DbUtils;
import dev.kiln.magics.dbutils.Fs;
import dev.kiln.magics.dbutils.Secrets;
import dev.kiln.magics.dbutils.WidgetBar;
import dev.kiln.magics.dbutils.Widgets;
import dev.kiln.magics.fs.FsCommand;
import dev.kiln.magics.fs.FsMagic;
import dev.kiln.magics.fs.PathCompleter;
import dev.kiln.magics.markdown.MarkdownMagic;
import dev.kiln.magics.maven.LibraryInstaller;
import dev.kiln.magics.notebooks.CallStack;
import dev.kiln.magics.notebooks.NotebookUtils;
import dev.kiln.magics.run.LoadMagic;
import dev.kiln.magics.run.RunMagic;
import dev.kiln.magics.shell.ShellMagic;
import dev.kiln.magics.sql.SqlCompleter;
import dev.kiln.magics.sql.SqlMagic;
import dev.kiln.spark.session.NotebookSession;
import dev.kiln.spark.streams.Streams;
import dev.kiln.spark.tasks.VariableException;
import dev.kiln.workspace.advice.JavaAdvice;
import dev.kiln.workspace.advice.SparkAdvice;
import dev.kiln.workspace.completion.LiteralCompleter;
import dev.kiln.workspace.exercises.Exercises;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/**
 * All that belongs to one notebook: its kernel with its variables, classes and output, its Spark
 * session and jobs, and the values behind the names of the {@link Prelude}. Thread-safe.
 */
public final class NotebookContext implements AutoCloseable {
  private final Workspace workspace;
  private final Kernel kernel;
  private final boolean isChild;
  private final NotebookSession session;
  private final Display display;
  private final Exercises exercises;
  private final LibraryInstaller installer;
  private final Python python;

  // Cells may assign these, as programs that are pasted in often do.
  private volatile @Nullable SparkSession spark;
  private volatile @Nullable JavaSparkContext sc;
  private volatile DbUtils dbutils;

  private NotebookContext(
      Workspace workspace, Kernel kernel, CallStack stack, @Nullable NotebookContext parent) {
    this.workspace = workspace;
    this.kernel = kernel;
    this.isChild = parent != null;
    Output output = kernel.output();
    session =
        parent == null
            ? NotebookSession.onDefaultSession(
                workspace.spark(), workspace.jobs().newGroup(), this::bind)
            : parent.session.newChild(this::bind);
    display = new Display(output, new FileStoreImages(workspace.dbfs(), output::warn));
    exercises = new Exercises(output);
    installer = new LibraryInstaller(workspace.libraries(), workspace.spark()::addJar, kernel);
    dbutils =
        new DbUtils(
            new Fs(workspace.dbfs(), output::println),
            new Secrets(new SecretStore(workspace.home(), System.getenv())),
            new Widgets(new WidgetBar(output, parent == null)),
            new Data(display),
            new NotebookUtils(stack, this::useChild));
    Host host =
        new Host(kernel, session, dbutils, display, isChild, workspace.libraries()::jarsOfUser);
    python = new Python(host, workspace.home(), workspace.installation(), workspace.scratch());
    PythonMagic.addTo(kernel.magics(), python);
    kernel.magics().add(new ScalaMagic(host));
    equipKernel(stack);
    workspace.opened(this);
  }

  static NotebookContext topLevel(Workspace workspace, Kernel kernel) {
    NotebookContext notebook = new NotebookContext(workspace, kernel, new CallStack(), null);
    kernel.onCellEnd(notebook.exercises::cellEnded);
    var unused =
        CompilerStart.whenCoresAreFree(kernel)
            .thenRun(() -> Threads.daemon("kiln-compiler", kernel.java()::warmUp).start());
    return notebook;
  }

  /**
   * The notebook whose cell code is calling, on whichever thread.
   *
   * @param name what that code has used, for the error inside a task
   */
  static NotebookContext ofCaller(String name) {
    return CellClassLoader.ofCaller()
        .filter(loader -> TaskContext.get() == null)
        .flatMap(loader -> loader.context(NotebookContext.class))
        .orElseThrow(() -> VariableException.usedInTask(name));
  }

  public Kernel kernel() {
    return kernel;
  }

  @Override
  public void close() {
    workspace.closed(this);
    try {
      python.close();
      session.close();
    } finally {
      kernel.close();
    }
  }

  boolean isChild() {
    return isChild;
  }

  Home home() {
    return workspace.home();
  }

  NotebookSession session() {
    return session;
  }

  Display display() {
    return display;
  }

  Exercises exercises() {
    return exercises;
  }

  LibraryInstaller installer() {
    return installer;
  }

  /** Set before any code that can reach Spark runs. */
  @Nullable SparkSession spark() {
    return spark;
  }

  void setSpark(SparkSession value) {
    spark = value;
  }

  @Nullable JavaSparkContext sc() {
    return sc;
  }

  void setSc(JavaSparkContext value) {
    sc = value;
  }

  DbUtils dbutils() {
    return dbutils;
  }

  void setDbutils(DbUtils value) {
    dbutils = value;
  }

  private void equipKernel(CallStack stack) {
    Output output = kernel.output();
    PathCompleter paths = new PathCompleter(workspace.dbfs());
    SqlCompleter sql = new SqlCompleter(session);
    List.of(
            new FsMagic(
                new FsCommand(dbutils.fs, workspace.dbfs()), display, paths, kernel.java()::values),
            new ShellMagic(home(), workspace.installation(), workspace.scratch(), kernel, paths),
            new SqlMagic(session, dbutils.widgets, kernel.java(), display, sql),
            new MarkdownMagic(display),
            new RunMagic(kernel, stack, dbutils.widgets),
            new LoadMagic(kernel, stack))
        .forEach(kernel.magics()::add);
    installer.addMagics(workspace.scratch());
    kernel.renderWith(display::asCellValue);
    kernel.java().classLoader().setContext(this);
    kernel.java().configure(workspace.libraries()::jarsOfUser, DefaultImports.ALL);
    SparkCells.install(
        kernel,
        session,
        workspace.scratch(),
        new LiteralCompleter(kernel.java(), session, paths, sql));
    kernel.onCellStart(session.jobs()::nextCell);
    kernel.onCellStart(() -> workspace.recoverTables(output));
    kernel.onInterrupt(session::cancelJobs);
    kernel.onFailure(Streams.PROCESS::cellFailed);
    kernel.errors().add(new JavaAdvice(home(), kernel.java().classLoader().shared().classPath()));
    kernel.errors().add(new SparkAdvice(home()));
  }

  private void bind(SparkSession started) {
    spark = started;
    sc = JavaSparkContext.fromSparkContext(started.sparkContext());
    workspace.announce(started.sparkContext(), kernel.output());
  }

  private String useChild(
      CallStack stack, Map<String, String> arguments, Function<Kernel, String> work) {
    try (Kernel childKernel = kernel.newChild();
        NotebookContext child = new NotebookContext(workspace, childKernel, stack, this)) {

      child.dbutils.widgets.pass(arguments);
      return work.apply(child.kernel);
    }
  }
}
