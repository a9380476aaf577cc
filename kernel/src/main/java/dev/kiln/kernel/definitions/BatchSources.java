package dev.kiln.kernel.definitions;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.kiln.kernel.cell.Code;
import dev.kiln.kernel.imports.Import;
import dev.kiln.kernel.imports.ImportWriter;
import dev.kiln.kernel.imports.LibraryNames;
import dev.kiln.kernel.imports.NotebookNames;
import dev.kiln.kernel.naming.CellNames;
import dev.kiln.kernel.source.GeneratedSource;
import dev.kiln.kernel.source.JavaText;
import dev.kiln.kernel.source.SourceEdits;
import dev.kiln.kernel.source.Unit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The compilation units of one attempt at a {@link Batch}, with their imports. */
final class BatchSources {
  private static final Pattern UNQUALIFIED_TYPE = Pattern.compile("(?<![\\w$.])\\p{Lu}[\\w$]*");

  private final BatchContents contents;
  private final Lessons lessons;
  private final LibraryNames libraries;
  private final ImportWriter writer;

  /** {@code ownVariables} are the fields of the cell's class. */
  BatchSources(
      BatchContents contents, Lessons lessons, LibraryNames libraries, Set<String> ownVariables) {
    this.contents = contents;
    this.lessons = lessons;
    this.libraries = libraries;
    writer = newWriter(ownVariables);
  }

  /**
   * The cell's class comes first. Each import has a unit of its own, since the others get only
   * those that they use.
   */
  List<GeneratedSource> with(GeneratedSource ofCell) {
    List<GeneratedSource> sources = new ArrayList<>(List.of(ofCell));
    for (Unit unit : contents.importUnits) {
      if (lessons.importsThatWait.contains(unit.code())) {
        continue;
      }
      GeneratedSource source =
          new GeneratedSource(Lessons.IMPORT_UNIT, unit.code())
              .add("package " + CellNames.PACKAGE + "; ");
      Optional<Import> changed =
          Import.parse(unit.code().text())
              .filter(each -> !writer.qualified(each).equals(each))
              .map(writer::qualified);
      sources.add(
          changed.isPresent()
              ? source.add(changed.get().toString())
              : source.add(unit.code()).add(unit.endsInSemicolon() ? "" : ";"));
    }
    lessons
        .compiling()
        .collect(
            Collectors.groupingBy(Definition::className, LinkedHashMap::new, Collectors.toList()))
        .values()
        .forEach(members -> sources.add(sourceOf(members)));
    return sources;
  }

  private ImportWriter newWriter(Set<String> ownVariables) {
    Map<String, List<String>> types = new HashMap<>();
    Map<String, String> methods = new HashMap<>();
    Map<String, Set<String>> wordsByType = new HashMap<>();
    Stream<Definition> earlier =
        contents
            .declared
            .usable()
            .filter(definition -> !contents.definitions.containsKey(definition.key()));
    Stream.concat(
            earlier,
            lessons
                .compiling()
                .sorted(
                    Comparator.comparing(
                        definition -> contents.ownKeys.contains(definition.key()))))
        .forEach(
            definition -> {
              if (definition.isType()) {
                types
                    .computeIfAbsent(definition.name(), unused -> new ArrayList<>())
                    .add(0, definition.className());
                wordsByType.put(definition.name(), definition.names());
              } else {
                methods.put(definition.name(), definition.className());
              }
            });
    Function<String, Stream<String>> variableHolder =
        name ->
            (ownVariables.contains(name)
                    ? Stream.of(contents.className)
                    : Stream.ofNullable(contents.declared.variables().get(name))
                        .map(variable -> variable.slot().holder()))
                .map(holder -> CellNames.PACKAGE + "." + holder);
    return new ImportWriter(
        new NotebookNames(
            name -> types.getOrDefault(name, List.of()),
            name ->
                Stream.concat(variableHolder.apply(name), Stream.ofNullable(methods.get(name)))
                    .toList(),
            name -> wordsByType.getOrDefault(name, Set.of())),
        libraries,
        lessons.withAllOverloads);
  }

  private GeneratedSource sourceOf(List<Definition> members) {
    // The segment's own come first, and have the latest imports.
    Definition first = members.get(0);

    String simpleName = first.className().substring(first.packageName().length() + 1);
    GeneratedSource source =
        new GeneratedSource(simpleName, first.written().code())
            .add("package " + first.packageName() + "; " + importsOf(members, simpleName));
    source.add(first.isType() ? "\n" : " public final class " + simpleName + " {\n");
    members.forEach(
        member -> source.add(member.written().code(), withOwnTypes(member, members)).add("\n"));
    return source.add(first.isType() ? "" : "}");
  }

  /** Overloads share a unit. Each word is imported as for the first of them that has it. */
  private String importsOf(List<Definition> members, String ownType) {
    Set<String> taken = new HashSet<>();
    return members.stream()
        .map(
            member ->
                writer.write(
                    member.imports(),
                    member.names().stream().filter(taken::add).collect(toSet()),
                    member.packageName(),
                    member.fileImports(),
                    ownType))
        .collect(joining(" "));
  }

  /** Writes out the types that an overload's own cell imported otherwise. */
  private SourceEdits withOwnTypes(Definition member, List<Definition> members) {
    SourceEdits edits = lessons.editsOf(member.written()).copy();
    Code text = member.written().code();
    for (MatchResult word :
        members.size() == 1
            ? List.<MatchResult>of()
            : UNQUALIFIED_TYPE.matcher(JavaText.masked(text.text())).results().toList()) {
      Definition first =
          members.stream()
              .filter(other -> other.names().contains(word.group()))
              .findFirst()
              .orElse(member);
      writer
          .typeOf(word.group(), member.imports())
          .filter(type -> !writer.typeOf(word.group(), first.imports()).equals(Optional.of(type)))
          .ifPresent(
              type ->
                  edits.replace(text.slice(word.start(), word.start()), type.container() + "."));
    }
    return edits;
  }

  String cellImports() {
    Set<String> words =
        contents.runnable.stream()
            .flatMap(unit -> JavaText.words(unit.code().text()).stream())
            .collect(toSet());
    return writer.write(contents.imports, words, CellNames.PACKAGE, List.of(), contents.className);
  }
}
