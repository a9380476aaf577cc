package dev.kiln.kernel.imports;

import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The imports that are in force.
 *
 * @param byCell the user's, the latest cell first
 * @param defaults Kiln's. Where two have a name, the earlier wins.
 */
public record Imports(List<List<Import>> byCell, List<Import> defaults) {
  public static Imports ofDefaults(List<String> declarations) {
    return new Imports(
        List.of(), declarations.stream().map(text -> Import.parse(text).orElseThrow()).toList());
  }

  /**
   * With a later cell's.
   *
   * @param declaredTypes the simple names of that cell's types, which earlier imports no longer
   *     claim
   */
  public Imports then(List<Import> later, Set<String> declaredTypes) {
    Stream<List<Import>> earlier =
        byCell.stream()
            .map(
                cell ->
                    cell.stream()
                        .filter(
                            each ->
                                !later.contains(each)
                                    && (each.isStatic() || !declaredTypes.contains(each.member())))
                        .toList());
    return new Imports(
        Stream.concat(Stream.of(later), earlier).filter(cell -> !cell.isEmpty()).toList(),
        defaults);
  }

  public Stream<Import> all() {
    return Stream.concat(byCell.stream().flatMap(List::stream), defaults.stream());
  }
}
