package dev.kiln.kernel.source;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.ParameterizedTypeTree;
import java.util.List;
import java.util.stream.Stream;

/**
 * Lets a sealed type leave out {@code permits} when its subtypes are in the same cell, as it could
 * in one source file. JShell compiles each type apart, so the clause is written for it.
 */
public final class SealedTypes {
  private SealedTypes() {}

  public static void addPermits(Unit unit, List<Unit> cell, SourceEdits edits) {
    List<String> subtypes = subtypesOf(unit, cell);
    if (!subtypes.isEmpty() && !headerWords(unit).contains("permits")) {
      int body = JavaText.masked(unit.code().text()).indexOf('{');
      edits.insertInCell(unit.code().start() + body, " permits " + String.join(", ", subtypes));
    }
  }

  /** The names of a sealed type's subtypes in its cell. Empty for any other unit. */
  public static List<String> subtypesOf(Unit unit, List<Unit> cell) {
    return unit.kind() == Unit.Kind.TYPE && headerWords(unit).contains("sealed")
        ? cell.stream().filter(other -> extendsType(other, unit.name())).map(Unit::name).toList()
        : List.of();
  }

  private static List<String> headerWords(Unit type) {
    String text = JavaText.masked(type.code().text());
    return List.of(text.substring(0, text.indexOf('{')).split("[^\\w-]+"));
  }

  private static boolean extendsType(Unit unit, String name) {
    return unit.tree() instanceof ClassTree type
        && Stream.concat(
                Stream.ofNullable(type.getExtendsClause()), type.getImplementsClause().stream())
            .map(
                parent ->
                    parent instanceof ParameterizedTypeTree generic ? generic.getType() : parent)
            .anyMatch(parent -> parent.toString().equals(name));
  }
}
