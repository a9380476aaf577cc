package dev.kiln.kernel.cell;

/** Whether text can be run as it stands. */
public enum Readiness {
  COMPLETE,
  INCOMPLETE,
  INVALID
}
