package dev.kiln.kernel.source;

import com.sun.source.tree.ClassTree;
import java.util.List;
import com.sun.source.tree.ParameterizedTypeTree;
import java.util.stream.Stream;
/**
 * Lets a sealed type leave out {@code permits} when its subtypes are in the same cell, as it could
 * in one source file. JShell compiles each type apart, so the clause is written for it.
 */
public final class SealedTypes {
  private SealedTypes() {}

  public static void addPermits(Unit unit, List<Unit> cell, SourceEdits edits) {
    if (unit.kind() != Unit.Kind.TYPE) {
      return;
    }
    String text = JavaText.masked(unit.code().text());
    int body = text.indexOf('{');
    List<String> header = List.of(text.substring(0, body).split("[^\\w-]+"));
    if (header.contains("sealed") && !header.contains("permits")) {
      List<String> subtypes = cell.stream().filter(other -> extendsType(other, unit.name())).map(Unit::name).toList();
      if (!subtypes.isEmpty()) {
        edits.insertInCell(unit.code().start() + body, " permits " + String.join(", ", subtypes));
      }
    }
  }

  private static boolean extendsType(Unit unit, String name) {
    return unit.tree() instanceof ClassTree type
        && Stream.concat(Stream.ofNullable(type.getExtendsClause()), type.getImplementsClause().stream())
            .map(parent -> parent instanceof ParameterizedTypeTree generic ? generic.getType() : parent)
            .anyMatch(parent -> parent.toString().equals(name));
  }
}
