package dev.kiln.magics.dbutils;

import dev.kiln.display.json.JsonForms;
import dev.kiln.home.AtomicFiles;
import dev.kiln.home.TaskFolders;
import dev.kiln.home.Unchecked;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * {@code dbutils.jobs.taskValues}: small values that the notebooks of one {@code kiln run} pass to
 * each other. A task's key is its notebook's name, without the extension.
 */
public final class TaskValues {
  private static final int MAX_BYTES = 48 << 10;

  TaskValues() {}

  /**
   * Sets a value that JSON can hold, of up to 48 KB, for the notebooks that run later. Outside a
   * run it does nothing.
   */
  public void set(String key, @Nullable Object value) {
    Unchecked.run(
        () -> {
          byte[] json = JsonForms.MAPPER.writeValueAsBytes(value);
          if (json.length > MAX_BYTES) {
            throw new IllegalArgumentException(
                "A task value can be 48 KB as JSON. Write a file, and pass its path.");
          }
          Optional<Path> task = TaskFolders.own();
          if (task.isPresent()) {
            AtomicFiles.write(task.get().resolve(TaskFolders.fileName(key)), json);
          }
        });
  }

  /**
   * Reads a value that another notebook of the run has set: a number, text, boolean, List or Map.
   */
  public @Nullable Object get(String taskKey, String key) {
    return get(taskKey, key, null, null);
  }

  /**
   * Reads a value, with fallbacks.
   *
   * @param defaultValue if that notebook has run and not set the key
   * @param debugValue outside a run, as in JupyterLab
   */
  public @Nullable Object get(
      String taskKey, String key, @Nullable Object defaultValue, @Nullable Object debugValue) {
    Path task = TaskFolders.awaitEnd(taskKey).orElse(null);
    if (task == null) {
      return Optional.ofNullable(debugValue)
          .orElseThrow(
              () ->
                  new IllegalStateException(
                      "Task values exist only in kiln run. Give get a debugValue to use elsewhere."));
    }
    Path file = task.resolve(TaskFolders.fileName(key));
    return Files.exists(file)
        ? Unchecked.get(
                () -> Optional.ofNullable(JsonForms.MAPPER.readValue(file.toFile(), Object.class)))
            .orElse(null)
        : Optional.ofNullable(defaultValue)
            .orElseThrow(
                () ->
                    new IllegalArgumentException(taskKey + " has set no task value " + key + "."));
  }
}
