package dev.kiln.runner;

/** How a cell or a run ended, and the exit code that tells CI. Of several, the last here counts. */
enum RunStatus {
  PASSED(0),
  FAILED(1),
  TIMED_OUT(3),
  KERNEL_DIED(4);

  final int exitCode;

  RunStatus(int exitCode) {
    this.exitCode = exitCode;
  }
}
