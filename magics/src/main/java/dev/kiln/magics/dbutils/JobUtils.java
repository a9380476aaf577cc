package dev.kiln.magics.dbutils;

import dev.kiln.magics.help.Help;

/** {@code dbutils.jobs}. */
public final class JobUtils {
  /** Values that the notebooks of one {@code kiln run} pass to each other. */
  public final TaskValues taskValues = new TaskValues();

  JobUtils() {}

  /** Lists the methods. */
  public void help() {
    System.out.println(Help.of("jobs").summary());
  }
}
