package dev.kiln.packaging;

import dev.kiln.formats.NotebookFiles;
import dev.kiln.home.Home;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** {@code kiln compile}: type-checks notebooks, and parses their SQL. */
public final class NotebookCheck {
  private NotebookCheck() {}

  /** Takes notebooks, exports, or folders of them. */
  public static List<Problem> problemsIn(List<Path> paths) throws Exception {
    List<Problem> problems = new ArrayList<>();
    for (Path path : paths) {
      for (NotebookFiles.Found notebook : NotebookFiles.find(path)) {
        try (DryRun run = new DryRun(Home.fromEnvironment())) {
          problems.addAll(run.check(notebook));
        }
      }
    }
    return problems.stream().distinct().toList();
  }
}
