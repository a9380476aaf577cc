package dev.kiln.cli;

import dev.kiln.workshop.WorkCollector;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code kiln workshop collect}. */
@Command(
    name = "collect",
    description = "Gathers every seat's saved notebooks, and results.csv, into a new folder.",
    footer = "%nExample: sudo kiln workshop collect monday/")
final class WorkshopCollectCommand implements Callable<Integer> {
  @Parameters(
      paramLabel = "DEST",
      arity = "0..1",
      description = "The folder to make. Default: COURSE-DATE-TIME.")
  private @Nullable Path destination;

  @Mixin private ChosenWorkshop chosen = new ChosenWorkshop();

  @Override
  public Integer call() throws IOException {
    return WorkCollector.collect(chosen.find(), destination);
  }
}
