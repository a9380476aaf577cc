package dev.kiln.job;

import static java.util.Objects.requireNonNull;

import dev.kiln.dbfs.DbfsAccess;
import dev.kiln.display.Display;
import dev.kiln.display.images.FileStoreImages;
import dev.kiln.home.Home;
import dev.kiln.home.Redactor;
import dev.kiln.home.SecretStore;
import dev.kiln.kernel.cell.Cell;
import dev.kiln.kernel.cell.NotebookExit;
import dev.kiln.kernel.definitions.Variable;
import dev.kiln.kernel.output.MimeBundle;
import dev.kiln.kernel.output.Output;
import dev.kiln.kernel.output.ValueText;
import dev.kiln.magics.dbutils.Data;
import dev.kiln.magics.dbutils.DbUtils;
import dev.kiln.magics.dbutils.Fs;
import dev.kiln.magics.dbutils.Secrets;
import dev.kiln.magics.dbutils.WidgetBar;
import dev.kiln.magics.dbutils.Widgets;
import dev.kiln.magics.fs.FsCommand;
import dev.kiln.magics.fs.FsMagic;
import dev.kiln.magics.fs.GivenVariables;
import dev.kiln.magics.notebooks.CallStack;
import dev.kiln.magics.notebooks.NotebookUtils;
import dev.kiln.magics.sql.SqlScript;
import dev.kiln.spark.session.Jobs;
import dev.kiln.spark.session.internal.HookedSparkContext;
import dev.kiln.spark.tasks.FrozenCopies;
import dev.kiln.workspace.Prelude;
import dev.kiln.workspace.Redaction;
import dev.kiln.workspace.Surroundings;
import dev.kiln.workspace.exercises.Exercises;
import dev.kiln.workspace.requests.Parameters;
import java.io.IOException;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.StreamingQueryException;
import org.jspecify.annotations.Nullable;

/**
 * Runs the cells of a packaged notebook on plain Spark, with {@code spark}, {@code dbutils} and
 * {@code display}.
 */
public final class SparkJob {
  /** What was a cell. */
  public interface Step {
    void run() throws Throwable;
  }

  private final Class<?> main;
  private final Set<String> parameters = new TreeSet<>();
  private final Set<Needs> needs = EnumSet.noneOf(Needs.class);
  private final List<Class<?>> sharing = new ArrayList<>();
  private final Map<String, String> given = new LinkedHashMap<>();
  private final Set<String> assigned = new TreeSet<>();
  private final Home home = Home.fromEnvironment();
  private @Nullable Running running;
  private boolean takesAnyParameter;

  private record Running(Output output, Display display, FsCommand files) {}

  /** Takes the class that has the notebook's variables. */
  public SparkJob(Class<?> main) {
    this.main = main;
  }

  /** The names that can be given as {@code --name=value}. */
  public SparkJob withParameters(String... names) {
    parameters.addAll(List.of(names));
    return this;
  }

  /** For a job whose widgets' names are computed. A mistyped name is then found only at the end. */
  public SparkJob withComputedParameters() {
    takesAnyParameter = true;
    return this;
  }

  public SparkJob needing(Needs... libraries) {
    needs.addAll(List.of(libraries));
    return this;
  }

  /** The classes that have {@link Shared} fields. */
  public SparkJob sharingFieldsOf(Class<?>... classes) {
    sharing.addAll(List.of(classes));
    return this;
  }

  /**
   * Starts Spark, runs the steps in turn, and stops it. {@code dbutils.notebook.exit} ends it as a
   * success.
   */
  public void run(String[] arguments, Step... steps) throws IOException {
    read(arguments);
    Redactor.PROCESS.addSettings(System.getenv());
    Redactor.PROCESS.addSettings(given);
    main.getClassLoader().setPackageAssertionStatus(main.getPackageName(), true);
    Console console = new Console(System.out, System.err);
    Output output = Output.unabridged(new Redaction(), console);
    SparkContext context =
        new HookedSparkContext(
            JobSettings.of(main.getSimpleName(), home, needs, sharing), new Jobs(Optional::empty));
    try (SparkSession spark = SparkSession.builder().getOrCreate()) {
      open(spark, context, output);
      output.captureStandardStreams();
      for (Step step : steps) {
        step.run();
      }
      refuseUnknown(
          name ->
              assigned.contains(name)
                  || parameters.contains(name)
                  || Prelude.dbutils.widgets.namesInUse().contains(name));
      finishStreams(spark);
    } catch (NotebookExit exit) {
      output.println("Notebook exited: " + exit.value());
    } catch (Throwable failure) {
      // As text, since any of its causes may quote a secret.
      output.warn(ExceptionUtils.getStackTrace(failure));
      throw new IllegalStateException(
          "The job failed: " + output.filtered(ExceptionUtils.getRootCauseMessage(failure)));
    } finally {
      output.finish();
      System.setOut(console.out());
      System.setErr(console.err());
    }
  }

  /**
   * Runs statements and prints their results. The rest are variables for {@code :name}: a name, its
   * value, and so on.
   */
  public void sql(String statements, @Nullable Object... variables) throws InterruptedException {
    SqlScript script =
        new SqlScript(
            Prelude.spark,
            Prelude.dbutils.widgets,
            byName(variables),
            result -> {
              Prelude._sqldf = result;
              Prelude.display(result);
            });
    if (script.run(new Cell("SQL", statements).code())) {
      running().output().println("OK");
    }
  }

  /** Runs a file command, as {@code %fs} does. */
  public void fs(String command, @Nullable Object... variables) throws IOException {
    FsMagic.run(
            running().files(),
            running().display(),
            GivenVariables.in(new Cell("fs", command).code()).words(byName(variables)))
        .ifPresent(running().output()::display);
  }

  /**
   * A deep copy. Spark serializes a function when its query runs, by when the original may have
   * changed.
   */
  @SuppressWarnings("unchecked")
  public static <T> @Nullable T asItIsNow(T value) {
    return (T)
        FrozenCopies.of(Collections.singletonList(value), SparkJob.class.getClassLoader()).get(0);
  }

  /** Prints a value that a cell ended in. */
  public void show(@Nullable Object value) {
    Output output = running().output();
    if (!output.isLastDisplayId(value)) {
      output.display(
          running()
              .display()
              .asCellValue(value)
              .orElseGet(
                  () -> MimeBundle.text(ValueText.of(value, Integer.MAX_VALUE, output::filtered))));
    }
  }

  /** Sets these variables to the values that were given for them. */
  public void takeParameters(String... variables) throws ReflectiveOperationException {
    List<Variable> fields = new ArrayList<>();
    for (String name : variables) {
      Field field = main.getDeclaredField(name);
      field.setAccessible(true);
      fields.add(new Variable(field));
    }
    assigned.addAll(Parameters.assign(fields, given));
  }

  /** Runs steps with values for their widgets, as {@code %run} does. */
  public void with(Map<String, String> widgets, Step... steps) throws Throwable {
    Runnable restore = Prelude.dbutils.widgets.pass(widgets);
    for (Step step : steps) {
      step.run();
    }
    restore.run();
  }

  private void read(String[] arguments) {
    given.clear();
    for (String argument : arguments) {
      if (!argument.matches("(?s)--[^=]+=.*")) {
        throw new IllegalArgumentException(
            "An argument is written --name=value. This job has: " + parameters);
      }
      given.put(
          argument.substring(2, argument.indexOf('=')),
          argument.substring(argument.indexOf('=') + 1));
    }
    refuseUnknown(name -> takesAnyParameter || parameters.contains(name));
  }

  private void refuseUnknown(Predicate<String> isKnown) {
    given.keySet().stream()
        .filter(isKnown.negate())
        .findFirst()
        .ifPresent(
            name -> {
              throw new IllegalArgumentException(
                  "There is no parameter " + name + ". This job has: " + parameters);
            });
  }

  private void open(SparkSession spark, SparkContext context, Output output) {
    DbfsAccess dbfs = new DbfsAccess(home, context.hadoopConfiguration());
    Display display = new Display(output, new FileStoreImages(dbfs, output::warn));
    NotebookUtils.Children none =
        (stack, values, work) -> {
          throw new UnsupportedOperationException("A job can't run other notebooks.");
        };
    Prelude.spark = spark;
    Prelude.sc = JavaSparkContext.fromSparkContext(context);
    Prelude.dbutils =
        new DbUtils(
            new Fs(dbfs, output::println),
            new Secrets(new SecretStore(home, System.getenv())),
            new Widgets(new WidgetBar(output, false)),
            new Data(display),
            new NotebookUtils(new CallStack(), none));
    Prelude.dbutils.widgets.pass(given);
    new Surroundings(display, new Exercises(output), () -> Prelude.spark).serveJob();
    running = new Running(output, display, new FsCommand(Prelude.dbutils.fs, dbfs));
  }

  /**
   * In a notebook a stream outlives its cell. So a job lasts as long as its streams, and fails with
   * them.
   */
  private static void finishStreams(SparkSession spark) throws StreamingQueryException {
    var streams = spark.streams();
    for (StreamingQuery stream : streams.active()) {
      stream.awaitTermination();
    }
    streams.awaitAnyTermination(1);
  }

  private Running running() {
    return requireNonNull(running, "The job is not running.");
  }

  private static Map<String, @Nullable Object> byName(@Nullable Object[] pairs) {
    Map<String, @Nullable Object> values = new HashMap<>();
    for (int i = 0; i < pairs.length; i += 2) {
      values.put(String.valueOf(pairs[i]), pairs[i + 1]);
    }
    return values;
  }
}
