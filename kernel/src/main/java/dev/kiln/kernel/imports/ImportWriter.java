package dev.kiln.kernel.imports;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.kiln.kernel.naming.CellNames;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import javax.lang.model.SourceVersion;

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

  private final Set<String> withAllOverloads;

  public ImportWriter(
      NotebookNames notebook, LibraryNames libraries, Set<String> withAllOverloads) {
    this.withAllOverloads = withAllOverloads;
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
      if (SourceVersion.isKeyword(word)) {
        continue;
      }
      // Lombok has a type named var.
      if (!word.equals(declared) && !word.equals("var")) {
        importType(word, packageName, fileImports);
      }
      importMembers(word, fileImports);
    }
    imports
        .all()
        .filter(
            each ->
                each.isWildcard()
                    && (!wordsOfCellType(each).isEmpty()
                        || (!each.isStatic()
                            && !Collections.disjoint(
                                libraries.staticMembersOf(each.container()), words))))
        .forEach(written::add);
    return written.stream().map(this::qualified).map(Import::toString).collect(joining(" "));
  }

  /** The import that gives a type's simple name its meaning, if it needs one. */
  public Optional<Import> typeOf(String name, Imports inForce) {
    imports = inForce;
    written.clear();
    importType(name, CellNames.PACKAGE, List.of());
    return written.stream().filter(each -> !each.isWildcard()).map(this::qualified).findFirst();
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

  /** Whether it is a nested type, which an import by name would clash with. */
  private boolean isStaticImportOfUser(String name) {
    return imports.byCell().stream()
        .flatMap(cell -> staticOffers(name, cell).stream())
        .anyMatch(
            each ->
                libraries.formsOf(each).isEmpty()
                    || libraries.formsOf(each).contains(LibraryNames.TYPE));
  }

  /**
   * The first source of a name hides the others, unless a call has been found to need their
   * overloads.
   */
  private void importMembers(String name, List<Import> fileImports) {
    Stream<List<Import>> byName =
        imports.byCell().stream()
            .map(
                cell ->
                    cell.stream()
                        .filter(each -> each.isStatic() && each.member().equals(name))
                        .toList());
    List<Import> ofNotebook =
        notebook.members().apply(name).stream()
            .map(holder -> new Import(true, holder, name))
            .toList();
    List<List<Import>> sources =
        Stream.of(
                Stream.of(staticOffers(name, fileImports), ofNotebook),
                byName,
                imports.byCell().stream().map(cell -> staticOffers(name, cell)),
                Stream.of(staticOffers(name, imports.defaults())))
            .flatMap(each -> each)
            .filter(offers -> !offers.isEmpty())
            .toList();
    boolean isClaimed =
        !ofNotebook.isEmpty()
            || Stream.concat(fileImports.stream(), imports.all())
                .anyMatch(each -> each.isStatic() && each.member().equals(name));
    if (!isClaimed
        && imports
            .all()
            .anyMatch(
                each ->
                    each.isStatic() && each.isWildcard() && wordsOfCellType(each).contains(name))) {
      // An import by name would hide that type's member, if it is one.
      sources.stream()
          .flatMap(List::stream)
          .filter(each -> withAllOverloads.contains(name))
          .forEach(each -> written.add(each.of("*")));
      return;
    }
    Set<String> forms = new HashSet<>();
    // A variable and a method with one name don't hide each other.
    boolean isVariableOnly =
        !ofNotebook.isEmpty()
            && ofNotebook.stream().allMatch(each -> each.container().contains(CellNames.CELL));
    for (List<Import> offers :
        sources.subList(
            0,
            Math.min(
                sources.size(),
                withAllOverloads.contains(name) ? sources.size() : isVariableOnly ? 2 : 1))) {
      List<Import> distinct =
          offers.stream()
              .filter(each -> Collections.disjoint(forms, libraries.formsOf(each)))
              .toList();
      written.addAll(distinct);
      distinct.forEach(
          each ->
              forms.addAll(
                  each.container().contains(CellNames.CELL)
                      ? Set.of(LibraryNames.FIELD)
                      : libraries.formsOf(each)));
    }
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

  /**
   * For a wildcard over a type from a cell, whose members can't be looked up here, the words of its
   * source.
   */
  private Set<String> wordsOfCellType(Import wildcard) {
    return Arrays.stream(wildcard.container().split("\\."))
        .flatMap(part -> notebook.wordsOfType().apply(part).stream())
        .collect(toSet());
  }
}
