package dev.kiln.kernel.cell;

/** A mistake in a cell that is told by a name and a message alone, with no Java class or trace. */
public class CellFailure extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final String name;

  public CellFailure(String name, String message) {
    super(message);
    this.name = name;
  }

  public String name() {
    return name;
  }
}
