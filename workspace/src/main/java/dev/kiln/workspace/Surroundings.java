package dev.kiln.workspace;

import static java.util.Objects.requireNonNull;

import dev.kiln.display.Display;
import dev.kiln.workspace.exercises.Exercises;
import java.util.function.Supplier;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/**
 * What the methods of the {@link Prelude} work with: the caller's notebook, or the job that it has
 * become.
 */
public record Surroundings(Display display, Exercises exercises, Supplier<SparkSession> spark) {
  private static volatile @Nullable Surroundings ofJob;

  /** For a process that runs a packaged notebook, whose code has no notebook's class loader. */
  public void serveJob() {
    ofJob = this;
  }

  static Surroundings ofCaller(String name) {
    Surroundings job = ofJob;
    if (job != null && TaskContext.get() == null) {
      return job;
    }
    NotebookContext notebook = NotebookContext.ofCaller(name);
    return new Surroundings(
        notebook.display(), notebook.exercises(), () -> requireNonNull(notebook.spark()));
  }
}
