package dev.kiln.kernel.cell;

/** A stretch of a cell. Positions passed to its methods count from the start of the stretch. */
public record Code(Cell cell, int start, int end) {
  public String text() {
    return cell.text().substring(start, end);
  }

  public Code slice(int from, int to) {
    return new Code(cell, start + from, start + to);
  }

  public Code from(int position) {
    return new Code(cell, start + position, end);
  }

  /** The place of a position, moved back to the last character if it lies past the end. */
  public Location at(int position) {
    return new Location(cell, Math.max(start, Math.min(start + position, end)));
  }

  /** Names the line where it begins, such as {@code In[3] line 2}. */
  public String callSite() {
    return cell.label() + " line " + at(0).line();
  }

  public boolean contains(Location place) {
    return place.cell().equals(cell) && place.offset() >= start && place.offset() < end;
  }
}
