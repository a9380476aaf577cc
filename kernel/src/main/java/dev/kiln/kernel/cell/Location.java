package dev.kiln.kernel.cell;

/** A place in a cell. */
public record Location(Cell cell, int offset) {
  /** The line number, from 1. */
  public int line() {
    return 1 + (int) cell.text().chars().limit(offset).filter(c -> c == '\n').count();
  }

  /** The distance from the start of the line. */
  public int column() {
    return offset - lineStart();
  }

  public String lineText() {
    int end = cell.text().indexOf('\n', offset);
    return cell.text().substring(lineStart(), end < 0 ? cell.text().length() : end).stripTrailing();
  }

  /** Names the line for someone who is looking at {@code current}. */
  public String describeFrom(Cell current) {
    return (cell.equals(current) ? "" : cell.label() + " ") + "line " + line();
  }

  private int lineStart() {
    return cell.text().lastIndexOf('\n', offset - 1) + 1;
  }
}
