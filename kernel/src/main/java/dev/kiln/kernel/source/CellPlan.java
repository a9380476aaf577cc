package dev.kiln.kernel.source;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Predicate;

/**
 * The order in which a cell's units run: imports first, then as written, but with a method or type
 * brought forward when something earlier needs it.
 */
public final class CellPlan {
  /** Statements that follow each other are compiled together, up to this many. */
  private static final int MAX_BATCH = 200;

  private final List<Unit> units;
  private final Map<String, List<Integer>> definitionsByName = new HashMap<>();
  private final BitSet taken = new BitSet();

  public CellPlan(List<Unit> written) {
    units =
        written.stream()
            .sorted(Comparator.comparing(unit -> unit.kind() != Unit.Kind.IMPORT))
            .toList();
    Set<String> signatures = new HashSet<>();
    for (int i = 0; i < units.size(); i++) {
      Unit unit = units.get(i);
      // A second definition replaces the first from its own line on, and no sooner.
      if (unit.isDefinition() && signatures.add(unit.signature())) {
        definitionsByName.computeIfAbsent(unit.name(), name -> new ArrayList<>()).add(i);
      }
    }
  }

  public boolean isDone() {
    return taken.nextClearBit(0) >= units.size();
  }

  /** Takes the next unit, or a run of statements. */
  public List<Unit> next(Predicate<Unit> mayJoinOthers) {
    int first = taken.nextClearBit(0);
    int end = first + 1;
    while (end < units.size()
        && end - first < MAX_BATCH
        && mayJoinOthers.test(units.get(first))
        && mayJoinOthers.test(units.get(end))
        && JavaText.masked(between(units.get(end - 1), units.get(end))).isBlank()) {
      end++;
    }
    taken.set(first, end);
    return units.subList(first, end);
  }

  /** Takes the later definitions that the given units need, directly or not, in written order. */
  public List<Unit> takeNeededBy(List<Unit> needing) {
    SortedSet<Integer> needed = new TreeSet<>();
    Deque<Unit> open = new ArrayDeque<>(definitionsByName.isEmpty() ? List.of() : needing);
    while (!open.isEmpty()) {
      for (String name : open.remove().freeNames()) {
        for (int index : definitionsByName.getOrDefault(name, List.of())) {
          if (!taken.get(index)) {
            taken.set(index);
            needed.add(index);
            open.add(units.get(index));
          }
        }
      }
    }
    return needed.stream().map(units::get).toList();
  }

  private static String between(Unit earlier, Unit later) {
    return earlier.code().cell().text().substring(earlier.code().end(), later.code().start());
  }
}
