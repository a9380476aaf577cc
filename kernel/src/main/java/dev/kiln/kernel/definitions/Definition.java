package dev.kiln.kernel.definitions;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.Tree;
import dev.kiln.kernel.imports.Import;
import dev.kiln.kernel.imports.Imports;
import dev.kiln.kernel.naming.CellNames;
import dev.kiln.kernel.source.JavaText;
import dev.kiln.kernel.source.SealedTypes;
import dev.kiln.kernel.source.SourceEdits;
import dev.kiln.kernel.source.Unit;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;

/**
 * A type or method of a notebook, with all that it takes to compile it again.
 *
 * @param key what a later definition must share with this one to replace it
 * @param packageName as the compiler sees it
 * @param fileImports the imports of its own cell, if that has a package line
 * @param names the words of its code
 * @param freeNames those that it uses and doesn't declare
 */
public record Definition(
    boolean isType,
    String name,
    String key,
    String packageName,
    Written written,
    Imports imports,
    List<Import> fileImports,
    Set<String> names,
    Set<String> freeNames) {
  private static final Pattern OWN_MODIFIERS =
      Pattern.compile("\\b(public|protected|private|static)\\b");

  static Definition of(
      Unit unit,
      List<Unit> cell,
      String packageName,
      Imports imports,
      List<Import> fileImports,
      BiConsumer<Unit, SourceEdits> plugins) {
    boolean isType = unit.kind() == Unit.Kind.TYPE;
    Set<String> names = new HashSet<>(JavaText.words(unit.code().text()));
    Written written =
        Written.of(
            unit,
            edits -> {
              edits.replace(unit.code().slice(0, 0), isType ? "public " : "public static ");
              Tree modifiers =
                  isType
                      ? ((ClassTree) unit.tree()).getModifiers()
                      : ((MethodTree) unit.tree()).getModifiers();
              String before =
                  JavaText.masked(unit.code().text())
                      .substring(0, Math.max(0, unit.endOf().applyAsInt(modifiers)));
              OWN_MODIFIERS
                  .matcher(before)
                  .results()
                  .forEach(word -> edits.replace(unit.code().slice(word.start(), word.end()), ""));
              if (isType) {
                SealedTypes.addPermits(unit, cell, edits)
                    .forEach(subtype -> names.addAll(JavaText.words(subtype)));
              }
            },
            plugins);
    return isType
        ? new Definition(
            true,
            unit.name(),
            packageName + "." + unit.name(),
            packageName,
            written,
            imports,
            fileImports,
            names,
            unit.freeNames())
        : new Definition(
            false,
            unit.name(),
            unit.signature(),
            CellNames.PACKAGE,
            written,
            imports,
            List.of(),
            names,
            unit.freeNames());
  }

  /**
   * The class that it is, or is in. A method shares one with its overloads, and hides no other name
   * there.
   */
  public String className() {
    return isType ? key : packageName + "." + CellNames.METHOD + name;
  }

  String nestName() {
    return className().replace('.', '/');
  }

  Definition withImports(Imports later) {
    return new Definition(
        isType, name, key, packageName, written, later, fileImports, names, freeNames);
  }
}
