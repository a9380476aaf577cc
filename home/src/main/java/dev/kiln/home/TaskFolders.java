package dev.kiln.home;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.File;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.locks.LockSupport;

/**
 * Where the notebooks of one run keep their task values: a folder for each, named by its place in
 * the run and its key.
 */
public record TaskFolders(Path run) {
  private static final String VARIABLE = "KILN_TASK";
  private static final String ENDED = "ended";
  private static final Duration POLL_INTERVAL = Duration.ofMillis(100);

  /** Makes a notebook's folder. */
  public Path add(int position, String key) throws IOException {
    return Files.createDirectories(run.resolve(position + fileName(key)));
  }

  /** What tells a kernel its folder. */
  public static Map<String, String> environmentOf(Path task) {
    return Map.of(VARIABLE, task.toString());
  }

  public static void end(Path task) throws IOException {
    Files.createFile(task.resolve(ENDED));
  }

  /** The folder of this process's notebook. Empty outside a run. */
  public static Optional<Path> own() {
    return Home.variable(VARIABLE);
  }

  /**
   * Another notebook's folder, once it has ended. So running several at a time changes no value.
   */
  public static Optional<Path> awaitEnd(String key) {
    return own()
        .map(
            own -> {
              List<Path> all =
                  Arrays.stream(requireNonNull(own.toFile().getParentFile().listFiles()))
                      .map(File::toPath)
                      .toList();
              Path task =
                  all.stream()
                      .filter(
                          each ->
                              positionOf(each) <= positionOf(own)
                                  && each.endsWith(positionOf(each) + fileName(key)))
                      .max(Comparator.comparingInt(TaskFolders::positionOf))
                      .orElseThrow(
                          () ->
                              new IllegalArgumentException(
                                  "No notebook named "
                                      + key
                                      + " comes before this one in the run. They run in the order given, and a folder's by name."));
              while (!task.equals(own) && !Files.exists(task.resolve(ENDED))) {
                LockSupport.parkNanos(POLL_INTERVAL.toNanos());
                if (Thread.currentThread().isInterrupted()) {
                  throw new CancellationException("Interrupted while waiting for " + key);
                }
              }
              return task;
            });
  }

  public static String fileName(String key) {
    return "_" + URLEncoder.encode(key, UTF_8);
  }

  private static int positionOf(Path task) {
    return Integer.parseInt(String.valueOf(task.getFileName()).replaceFirst("_.*", ""));
  }
}
