package dev.kiln.job;

/**
 * What a job uses that Spark's own distribution lacks, and {@code spark-submit --packages} must
 * fetch.
 */
public enum Needs {
  /** Also for Databricks' SQL and {@code read_files}, which build on it. */
  DELTA,
  ICEBERG
}
