package dev.kiln.kernel.source;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.ParameterizedTypeTree;
import java.util.List;
import java.util.stream.Stream;

/**
 * Lets a sealed type leave out {@code permits} when its subtypes are in the same cell, as it could
 * in one source file. Each type is a compilation unit of its own, so the clause is written for it.
 */
public final class SealedTypes {
  private SealedTypes() {}

  /** Returns the names that it has added. */
  public static List<String> addPermits(Unit type, List<Unit> cell, SourceEdits edits) {
    String masked = JavaText.masked(type.code().text());
    int body =
        masked.indexOf(
            '{', Math.max(0, type.endOf().applyAsInt(((ClassTree) type.tree()).getModifiers())));
    List<String> header = List.of(masked.substring(0, body).split("[^\\w-]+"));
    if (!header.contains("sealed") || header.contains("permits")) {
      return List.of();
    }
    List<String> subtypes =
        cell.stream()
            .filter(other -> other.kind() == Unit.Kind.TYPE)
            .flatMap(other -> subtypesIn((ClassTree) other.tree(), "", type.name()))
            .distinct()
            .toList();
    if (!subtypes.isEmpty()) {
      edits.replace(type.code().slice(body, body), " permits " + String.join(", ", subtypes));
    }
    return subtypes;
  }

  private static Stream<String> subtypesIn(ClassTree type, String outer, String sealed) {
    String name = outer + type.getSimpleName();
    boolean extendsIt =
        Stream.concat(
                Stream.ofNullable(type.getExtendsClause()), type.getImplementsClause().stream())
            .map(
                parent ->
                    parent instanceof ParameterizedTypeTree generic ? generic.getType() : parent)
            .anyMatch(parent -> parent.toString().equals(sealed));
    Stream<String> nested =
        type.getMembers().stream()
            .filter(ClassTree.class::isInstance)
            .flatMap(member -> subtypesIn((ClassTree) member, name + ".", sealed));
    return extendsIt ? Stream.concat(Stream.of(name), nested) : nested;
  }
}
