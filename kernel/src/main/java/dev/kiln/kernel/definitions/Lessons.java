package dev.kiln.kernel.definitions;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.sun.source.tree.ExpressionStatementTree;
import com.sun.source.tree.SwitchTree;
import dev.kiln.kernel.cell.Code;
import dev.kiln.kernel.cell.Location;
import dev.kiln.kernel.compile.Compilation;
import dev.kiln.kernel.imports.Import;
import dev.kiln.kernel.naming.CellNames;
import dev.kiln.kernel.source.CompileError;
import dev.kiln.kernel.source.CompileFailure;
import dev.kiln.kernel.source.SourceEdits;
import dev.kiln.kernel.source.Unit;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a {@link Batch} has learnt from the errors of its attempts so far. */
final class Lessons {
  /** The name of the compilation units that check the imports. */
  static final String IMPORT_UNIT = "$Import";

  private static final Pattern SYMBOL =
      Pattern.compile("symbol:\\s+(\\w+ (?:<.*>)?([^\\s(]+).*)|(package (\\S+)) does not exist");
  private static final Pattern UNFIT_CALL =
      Pattern.compile("(?:no suitable method found for|method|variable) ([\\w$]+)");

  /** By key, for the definitions that are left out. */
  final Map<String, String> reasonsToWait = new HashMap<>();

  final Set<Code> importsThatWait = new HashSet<>();

  /** The names whose first source of imports wasn't enough. */
  final Set<String> withAllOverloads = new HashSet<>();

  /** The unit that gives the cell's value. */
  @Nullable Unit valued;

  private final Set<Code> withoutPlugins = new HashSet<>();
  private final BatchContents contents;

  Lessons(BatchContents contents) {
    this.contents = contents;
    valued =
        contents.runnable.stream()
            .filter(unit -> unit.equals(contents.lastUnit) && mayHaveValue(unit))
            .findAny()
            .orElse(null);
  }

  /** Changes what the next attempt does, or else fails the cell. */
  void learnFrom(List<Compilation.Problem> found) {
    List<CompileError> errors = found.stream().map(Compilation.Problem::error).toList();
    List<CompileError> ofImports =
        found.stream()
            .filter(
                problem ->
                    problem.source() != null
                        && problem.source().getName().equals("/" + IMPORT_UNIT + ".java"))
            .map(Compilation.Problem::error)
            .toList();
    if (!ofImports.isEmpty()) {
      for (CompileError error : ofImports) {
        importsThatWait.add(
            contents.importUnits.stream()
                .filter(unit -> unit.code().contains(error.place()) && mayWait(unit, error))
                .findFirst()
                .orElseThrow(() -> failure(ofImports))
                .code());
      }
      return;
    }
    if (withAllOverloads.addAll(
        errors.stream()
            .flatMap(error -> UNFIT_CALL.matcher(error.message()).results())
            .map(call -> call.group(1))
            .toList())) {
      return;
    }
    Stream<Written> all =
        Stream.concat(contents.written.values().stream(), compiling().map(Definition::written));
    if (withoutPlugins.addAll(
        all.filter(each -> each.isEditedByPlugins() && !errorsIn(each, errors).isEmpty())
            .map(Written::code)
            .toList())) {
      return;
    }
    List<Definition> broken =
        compiling()
            .filter(definition -> !errorsIn(definition.written(), errors).isEmpty())
            .toList();
    if (!broken.isEmpty()) {
      broken.forEach(definition -> setAside(definition, errorsIn(definition.written(), errors)));
      return;
    }
    if (valued != null
        && valued.kind() == Unit.Kind.STATEMENT
        && !errorsIn(requireNonNull(contents.written.get(valued.code())), errors).isEmpty()) {
      // It may be a call of a void method.
      valued = null;
      return;
    }
    throw failure(errors);
  }

  Stream<Definition> compiling() {
    return contents.definitions.values().stream()
        .filter(definition -> !reasonsToWait.containsKey(definition.key()));
  }

  SourceEdits editsOf(Unit unit) {
    return editsOf(requireNonNull(contents.written.get(unit.code())));
  }

  SourceEdits editsOf(Written unit) {
    return withoutPlugins.contains(unit.code()) ? unit.edits() : unit.withPlugins();
  }

  /**
   * The files of a program may be pasted in any order. The types that use such an import then wait.
   */
  private boolean mayWait(Unit importUnit, CompileError error) {
    return error.code().matches(".*(doesnt\\.exist|cant\\.resolve.*)")
        && contents.runnable.isEmpty()
        && Import.parse(importUnit.code().text())
            .filter(
                each ->
                    !each.isStatic()
                        && contents.definitions.values().stream()
                            .anyMatch(
                                definition ->
                                    definition.fileImports().contains(each)
                                        && definition.names().contains(each.member())))
            .isPresent();
  }

  /** A definition waits if a later cell could mend it, or if it was an earlier cell's. */
  private void setAside(Definition definition, List<CompileError> errors) {
    List<String> missing =
        errors.stream()
            .filter(CompileError::isMissingName)
            .flatMap(error -> symbolOf(error, 1).stream())
            .map(symbol -> symbol.replaceFirst("^variable (?=\\p{Lu}\\p{Ll})", ""))
            .distinct()
            .toList();
    if (missing.isEmpty() && contents.ownKeys.contains(definition.key())) {
      throw failure(errors);
    }
    reasonsToWait.put(
        definition.key(),
        definition.name()
            + (missing.isEmpty()
                ? " no longer compiles: "
                    + CellNames.plain(errors.get(0).message()).lines().findFirst().orElse("")
                : " can't be used until this is declared: " + String.join(", ", missing)));
  }

  private RuntimeException failure(List<CompileError> errors) {
    List<CompileError> inOrder =
        errors.stream()
            .sorted(Comparator.comparing(error -> error.place().offset()))
            .map(this::withReasonToWait)
            .toList();
    Location first = inOrder.get(0).place();
    Stream<Code> units =
        Stream.concat(
            contents.written.keySet().stream(),
            contents.definitions.values().stream().map(definition -> definition.written().code()));
    return new CompileFailure(
        inOrder, units.filter(unit -> unit.contains(first)).map(Code::text).findFirst().orElse(""));
  }

  private CompileError withReasonToWait(CompileError error) {
    Optional<String> name = error.isMissingName() ? symbolOf(error, 2) : Optional.empty();
    return Stream.concat(contents.definitions.values().stream(), contents.declared.all().stream())
        .filter(definition -> name.equals(Optional.of(definition.name())))
        .flatMap(
            definition ->
                (contents.definitions.containsKey(definition.key())
                        ? Optional.ofNullable(reasonsToWait.get(definition.key()))
                        : contents.declared.reasonToWait(definition))
                    .stream())
        .findFirst()
        .map(reason -> new CompileError(error.place(), error.code(), reason))
        .orElse(error);
  }

  private static boolean mayHaveValue(Unit unit) {
    return !unit.endsInSemicolon()
        && (unit.kind() == Unit.Kind.EXPRESSION
            || unit.tree() instanceof ExpressionStatementTree
            || unit.tree() instanceof SwitchTree);
  }

  private static List<CompileError> errorsIn(Written unit, List<CompileError> errors) {
    return errors.stream().filter(error -> unit.code().contains(error.place())).toList();
  }

  /** Group 1 is the missing symbol with its kind, and group 2 its name. */
  private static Optional<String> symbolOf(CompileError error, int group) {
    return SYMBOL
        .matcher(CellNames.plain(error.message()))
        .results()
        .findFirst()
        .map(found -> requireNonNullElse(found.group(group), found.group(group + 2)));
  }
}
