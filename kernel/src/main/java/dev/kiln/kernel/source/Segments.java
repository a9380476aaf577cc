package dev.kiln.kernel.source;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Cuts a cell into parts that are compiled and run in turn. Most cells are one part. A cut comes
 * where a name takes on a second meaning, since it can have only one in a class.
 */
public final class Segments {
  /** A class has room for 65,535 constants. */
  private static final int MAX_UNITS = 1000;

  private Segments() {}

  public static List<List<Unit>> of(List<Unit> cell) {
    List<List<Unit>> segments = new ArrayList<>(List.of(new ArrayList<>()));
    Set<String> signatures = new HashSet<>();
    Set<String> namesSoFar = new HashSet<>();
    List<Unit> firstDefinitions = new ArrayList<>();
    for (Unit unit : cell) {
      if (unit.trees().isEmpty()) {
        segments.get(0).add(unit);
        continue;
      }
      List<String> declared =
          unit.variables().stream().map(variable -> variable.getName().toString()).toList();
      boolean repeats =
          unit.isDefinition()
              ? !signatures.add(unit.signature())
              : !Collections.disjoint(declared, namesSoFar);
      if (repeats || segments.get(segments.size() - 1).size() >= MAX_UNITS) {
        segments.add(new ArrayList<>());
        namesSoFar.clear();
      }
      segments.get(segments.size() - 1).add(unit);
      if (!unit.isDefinition()) {
        namesSoFar.addAll(declared);
        namesSoFar.addAll(unit.freeNames());
      } else if (!repeats) {
        firstDefinitions.add(unit);
      }
    }
    for (int i = 0; i < segments.size() - 1; i++) {
      bringForward(firstDefinitions, segments.get(i), segments.subList(i + 1, segments.size()));
    }
    return segments;
  }

  /** Moves the later methods and types that a segment needs, directly or not, into it. */
  private static void bringForward(List<Unit> movable, List<Unit> segment, List<List<Unit>> later) {
    movable.removeAll(segment);
    for (int i = 0; i < segment.size() && !movable.isEmpty(); i++) {
      Set<String> names = segment.get(i).freeNames();
      List<Unit> needed =
          movable.stream().filter(definition -> names.contains(definition.name())).toList();
      movable.removeAll(needed);
      later.forEach(other -> other.removeAll(needed));
      segment.addAll(needed);
    }
  }
}
