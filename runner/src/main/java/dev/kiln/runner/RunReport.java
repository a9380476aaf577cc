package dev.kiln.runner;

import dev.kiln.formats.Notebook;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What became of one notebook.
 *
 * @param steps one for each code cell, and one for each problem that belongs to no cell
 */
record RunReport(String label, Notebook notebook, List<Step> steps) {
  /**
   * A cell's result.
   *
   * @param status null if the cell was not run
   * @param problem what went wrong, if anything
   */
  record Step(String name, @Nullable RunStatus status, double seconds, String problem) {
    boolean failed() {
      return status != null && status != RunStatus.PASSED;
    }
  }

  RunStatus status() {
    return steps.stream()
        .map(Step::status)
        .filter(Objects::nonNull)
        .max(Comparator.naturalOrder())
        .orElse(RunStatus.PASSED);
  }
}
