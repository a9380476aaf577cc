package dev.kiln.kernel.cell;

/** Ties a failure to its place in a cell, where no Java stack frame can, as in SQL. */
public final class FailedAt extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final transient Location location;

  public FailedAt(Location location, Throwable cause) {
    super(cause);
    this.location = location;
  }

  public Location location() {
    return location;
  }
}
