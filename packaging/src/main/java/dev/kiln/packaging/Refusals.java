package dev.kiln.packaging;

import dev.kiln.kernel.cell.Location;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Why cells can't go along into a job. */
final class Refusals {
  private final DryRun notebook;
  private final Set<Problem> problems = new LinkedHashSet<>();

  Refusals(DryRun notebook) {
    this.notebook = notebook;
  }

  void add(Location place, String reason) {
    problems.add(notebook.problemAt(place, reason));
  }

  List<Problem> all() {
    return List.copyOf(problems);
  }
}
