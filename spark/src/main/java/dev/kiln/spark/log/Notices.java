package dev.kiln.spark.log;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What Kiln itself must tell the user from inside Spark, where no cell's output is at hand. */
public final class Notices {
  /** Its warnings are shown in the running cell, as those of the user's own code are. */
  public static final Logger LOG = LoggerFactory.getLogger("Kiln");

  private Notices() {}
}
