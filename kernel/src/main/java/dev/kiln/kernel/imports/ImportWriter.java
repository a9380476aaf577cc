package dev.kiln.kernel.imports;

import static java.util.stream.Collectors.joining;

import dev.kiln.kernel.cell.CellNames;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Writes the imports of one compilation unit: only those that its words need, so that a long
 * notebook compiles no slower, and each by name, so that the right one wins.
 *
 * <p>For a type, the order is: an import by name, the notebook's own type, the user's wildcards
 * from the latest cell back, {@code java.lang}, and Kiln's defaults. A file with a package puts its
 * own imports and package before all these.
 */
public final class ImportWriter {
  private Imports imports = new Imports(List.of(), List.of());
  private final NotebookNames notebook;
  private final LibraryNames libraries;
  private final Set<Import> written = new LinkedHashSet<>();

  public ImportWriter(NotebookNames notebook, LibraryNames libraries) {
    this.notebook = notebook;
    this.libraries = libraries;
  }

  /**
   * The imports, on one line.
   *
   * @param packageName the unit's package, as the compiler sees it
   * @param fileImports those of the unit's own cell, if that has a package line
   * @param declared the type that the unit declares
   */
  public String write(
      Imports inForce,
      Set<String> words,
      String packageName,
      List<Import> fileImports,
      String declared) {
    imports = inForce;
    written.clear();
    for (String word : words) {
      // Lombok has a type named var.
      if (!word.equals(declared) && !word.equals("var")) {
        importType(word, packageName, fileImports);
      }
      importMembers(word, fileImports);
    }
    imports
        .all()
        .filter(each -> each.isWildcard() && isLeftToJavac(each, words))
        .forEach(written::add);
    return written.stream().map(this::qualified).map(Import::toString).collect(joining(" "));
  }

  /** An import from a type with no package needs the package that stands for none. */
  public Import qualified(Import declaration) {
    String first = declaration.container().replaceFirst("\\..*", "");
    return notebook.types().apply(first).contains(CellNames.PACKAGE + "." + first)
        ? new Import(
            declaration.isStatic(),
            CellNames.PACKAGE + "." + declaration.container(),
            declaration.member())
        : declaration;
  }

  private void importType(String name, String packageName, List<Import> fileImports) {
    List<String> own = notebook.types().apply(name);
    if (takeByName(name, fileImports.stream())
        || (!packageName.equals(CellNames.PACKAGE) && own.contains(packageName + "." + name))
        || takeFromWildcards(name, fileImports)
        || takeByName(name, imports.byCell().stream().flatMap(List::stream))) {
      return;
    }
    if (!own.isEmpty()) {
      written.add(Import.parse(own.get(0)).orElseThrow());
    } else if (imports.byCell().stream().noneMatch(cell -> takeFromWildcards(name, cell))
        && !libraries.hasPublicType("java.lang", name)
        && !isStaticImportOfUser(name)) {
      defaultFor(name).ifPresent(written::add);
    }
  }

  private boolean takeByName(String name, Stream<Import> candidates) {
    Optional<Import> found =
        candidates.filter(each -> !each.isStatic() && each.member().equals(name)).findFirst();
    found.ifPresent(written::add);
    return found.isPresent();
  }

  /**
   * Two wildcards of one cell clash as in any program, unless Kiln's defaults choose one of them.
   */
  private boolean takeFromWildcards(String name, List<Import> cell) {
    List<Import> offers = cell.stream().filter(each -> offersType(each, name)).toList();
    List<Import> byName = offers.stream().map(each -> each.of(name)).toList();
    if (offers.size() == 1) {
      written.addAll(byName);
    } else if (!offers.isEmpty()) {
      defaultFor(name)
          .filter(byName::contains)
          .ifPresentOrElse(written::add, () -> written.addAll(offers));
    }
    return !offers.isEmpty();
  }

  private Optional<Import> defaultFor(String name) {
    return imports.defaults().stream()
        .filter(each -> !each.isStatic() && (each.member().equals(name) || offersType(each, name)))
        .findFirst()
        .map(each -> each.of(name));
  }

  private boolean offersType(Import wildcard, String name) {
    return wildcard.isWildcard()
        && !wildcard.isStatic()
        && (notebook.types().apply(name).contains(wildcard.container() + "." + name)
            || libraries.hasPublicType(wildcard.container(), name));
  }

  /** It may be a nested type, which an import by name would clash with. */
  private boolean isStaticImportOfUser(String name) {
    return Character.isUpperCase(name.charAt(0))
        && imports.byCell().stream().anyMatch(cell -> !staticOffers(name, cell).isEmpty());
  }

  /**
   * javac tries the wildcards only if nothing that is imported by name fits a call. So overloads
   * from all sources stay usable.
   */
  private void importMembers(String name, List<Import> fileImports) {
    List<Import> ofUser =
        imports.byCell().stream()
            .flatMap(List::stream)
            .filter(each -> each.isStatic() && each.member().equals(name))
            .toList();
    List<Import> ofFile = staticOffers(name, fileImports);
    List<Import> ofNotebook =
        notebook.members().apply(name).stream()
            .map(holder -> new Import(true, holder, name))
            .toList();
    Stream.concat(
            Stream.of(ofFile, ofNotebook, ofUser.stream().limit(1).toList()),
            imports.byCell().stream().map(cell -> staticOffers(name, cell)))
        .filter(offers -> !offers.isEmpty())
        .findFirst()
        .ifPresent(written::addAll);
    ofUser.stream()
        .filter(each -> !written.contains(each))
        .forEach(each -> written.add(each.of("*")));
  }

  private List<Import> staticOffers(String name, List<Import> cell) {
    List<Import> byName =
        cell.stream().filter(each -> each.isStatic() && each.member().equals(name)).toList();
    return !byName.isEmpty()
        ? byName
        : cell.stream()
            .filter(
                each ->
                    each.isStatic()
                        && each.isWildcard()
                        && libraries.staticMembersOf(each.container()).contains(name))
            .map(each -> each.of(name))
            .toList();
  }

  /** Wildcards over a class's members. Those of a class from a cell can't be looked up here. */
  private boolean isLeftToJavac(Import wildcard, Set<String> words) {
    Set<String> members = libraries.staticMembersOf(wildcard.container());
    boolean isCellType =
        Arrays.stream(wildcard.container().split("\\."))
            .anyMatch(part -> !notebook.types().apply(part).isEmpty());
    return isCellType || !Collections.disjoint(members, words);
  }
}
