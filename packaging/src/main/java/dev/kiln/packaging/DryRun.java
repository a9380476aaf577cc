package dev.kiln.packaging;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.kiln.formats.NotebookCell;
import dev.kiln.formats.NotebookFiles;
import dev.kiln.home.Home;
import dev.kiln.home.Installation;
import dev.kiln.home.Problems;
import dev.kiln.kernel.Kernel;
import dev.kiln.kernel.Magic;
import dev.kiln.kernel.cell.Cell;
import dev.kiln.kernel.cell.Code;
import dev.kiln.kernel.cell.Location;
import dev.kiln.kernel.eval.CellCodePlugin;
import dev.kiln.kernel.loading.SharedClassLoader;
import dev.kiln.kernel.naming.CellNames;
import dev.kiln.kernel.output.MimeBundle;
import dev.kiln.kernel.output.Output;
import dev.kiln.kernel.source.CellSplitter;
import dev.kiln.kernel.source.CompileError;
import dev.kiln.kernel.source.CompileFailure;
import dev.kiln.kernel.source.JavaText;
import dev.kiln.kernel.source.SourceEdits;
import dev.kiln.kernel.source.Unit;
import dev.kiln.kernel.source.UnitParser;
import dev.kiln.magics.fs.Words;
import dev.kiln.magics.maven.Libraries;
import dev.kiln.magics.maven.LibraryInstaller;
import dev.kiln.magics.notebooks.CallStack;
import dev.kiln.magics.run.RunMagic;
import dev.kiln.magics.sql.SqlScript;
import dev.kiln.runner.IJavaNotebooks;
import dev.kiln.runner.RunParameters;
import dev.kiln.workspace.DefaultImports;
import dev.kiln.workspace.Redaction;
import dev.kiln.workspace.TypedUdfs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;

/**
 * Takes a notebook through the kernel's compiler and Spark's parser. Nothing runs, and Spark never
 * starts.
 */
final class DryRun implements AutoCloseable {
  static final String MUST_FAIL = "raises-exception";

  private static final List<String> NOT_RUN =
      List.of("sql", "fs", "sh", "md", "python", "pip", "scala", "help", "vars", "trace");
  private static final Map<String, String> ALIASES = Map.of("py", "python", "md-sandbox", "md");

  final SharedClassLoader loader = new SharedClassLoader();
  final Libraries libraries;
  final Kernel kernel = new Kernel(new Output(new Redaction()), loader);
  final List<Piece> pieces = new ArrayList<>();
  final Set<String> parameters = new TreeSet<>();

  private record Origin(Path file, int cell) {}

  private final Path scratch = Files.createTempDirectory("kiln-compile-");
  private final CallStack stack = new CallStack();
  private final Map<Cell, Origin> origins = new HashMap<>();
  private final List<Problem> problems = new ArrayList<>();
  private final List<CompletableFuture<Map<Location, String>>> sqlErrors = new ArrayList<>();

  /** What a cell that failed may have declared. Its users would only repeat its error. */
  private final Set<String> doubtfulNames = new HashSet<>();

  private List<Piece> open = pieces;

  DryRun(Home home) throws IOException {
    libraries = new Libraries(home, Installation.current(), loader, scratch);
    home.userJars().forEach(loader::addJar);
    kernel.java().configure(libraries::jarsOfUser, DefaultImports.ALL);
    kernel
        .java()
        .add(
            new CellCodePlugin() {
              @Override
              public void edit(Unit unit, SourceEdits edits) {
                TypedUdfs.edit(unit, edits);
              }
            });
    kernel.java().checkOnly(checked -> open.add(new Piece.Java(checked)));
    new LibraryInstaller(libraries, entry -> {}, kernel).addMagics(scratch);
    NOT_RUN.forEach(
        name -> kernel.magics().add(new StandIn(name, false, body -> note(name, body))));
    ALIASES.forEach(kernel.magics()::alias);
    kernel
        .magics()
        .add(
            new StandIn(
                "run",
                false,
                body ->
                    include(
                        body,
                        stack.resolve(RunMagic.Call.in(body).path()),
                        RunMagic.Call.in(body).arguments())));
    kernel
        .magics()
        .add(
            new StandIn(
                "load",
                true,
                body -> {
                  for (String path : Words.texts(body.text())) {
                    include(body, stack.resolveSource(path), Map.of());
                  }
                }));
  }

  /** Returns all that is wrong with the notebook, and with those that it runs. */
  List<Problem> check(NotebookFiles.Found notebook) throws Exception {
    IJavaNotebooks.adopt(notebook.notebook());
    parameters.addAll(RunParameters.namedIn(notebook.notebook()));
    libraries.resolveAgainst(requireNonNull(notebook.file().toAbsolutePath().getParent()));
    List<NotebookCell> cells = notebook.notebook().cells();
    stack.inside(
        new CallStack.Target(notebook.file().toRealPath(), List.of()),
        () -> {
          for (int i = 0; i < cells.size(); i++) {
            Cell cell = new Cell("cell " + (i + 1), cells.get(i).source());
            origins.put(
                cell,
                new Origin(
                    notebook.isInArchive()
                        ? notebook.file().resolve(notebook.name())
                        : notebook.file(),
                    i + 1));
            if (cells.get(i).isMarkdown()) {
              open.add(new Piece.OfMagic("md", cell.code()));
            } else if (cells.get(i).isToRun() && cells.get(i).hasTag(MUST_FAIL)) {
              open.add(new Piece.OfMagic(MUST_FAIL, cell.code()));
            } else if (cells.get(i).isToRun()) {
              check(cell);
            }
            if (cells.get(i).isToRun() && cells.get(i).hasTag(RunParameters.TAG)) {
              open.add(new Piece.ParametersEnd(cell.code()));
            }
          }
          return cells;
        });
    kernel
        .java()
        .declarations()
        .waiting()
        .forEach(
            (definition, reason) -> {
              if (Collections.disjoint(
                  JavaText.words(reason.substring(reason.lastIndexOf(' '))), doubtfulNames)) {
                report(definition.written().code().at(0), reason);
              }
            });
    RunParameters.onlyInSqlOf(notebook.notebook()).stream()
        .filter(kernel.java().declarations().variables()::containsKey)
        .forEach(parameters::remove);
    sqlErrors.forEach(errors -> errors.join().forEach(this::report));
    return problems.stream()
        .distinct()
        .sorted(
            Comparator.comparing(Problem::file)
                .thenComparing(Problem::cell)
                .thenComparing(Problem::line))
        .toList();
  }

  Problem problemAt(Location place, String message) {
    Origin origin = requireNonNull(origins.get(place.cell()));
    return new Problem(origin.file(), origin.cell(), place.line(), message);
  }

  @Override
  public void close() throws IOException {
    kernel.close();
    loader.close();
    FileUtils.deleteDirectory(scratch.toFile());
  }

  private void check(Cell cell) {
    try {
      kernel.run(cell.code());
    } catch (CompileFailure failure) {
      failure.errors().stream()
          .filter(error -> !error.isMissingName() || !doubtfulNames.contains(error.nameAt()))
          .forEach(error -> report(error.place(), inOneLine(error)));
      doubtfulNames.addAll(declaredIn(cell));
    } catch (Exception e) {
      report(cell.code().at(0), Problems.describe(e).replace('\n', ' '));
    }
  }

  private Set<String> declaredIn(Cell cell) {
    return new UnitParser().parseLeniently(cell.code()).size()
            < CellSplitter.split(cell.code()).size()
        ? JavaText.words(cell.text())
        : new UnitParser()
            .parse(cell.code()).stream()
                .flatMap(
                    unit ->
                        unit.isDefinition()
                            ? Stream.of(unit.name())
                            : unit.trees().isEmpty()
                                ? JavaText.words(unit.code().text()).stream()
                                : unit.variables().stream()
                                    .map(variable -> variable.getName().toString()))
                .collect(Collectors.toSet());
  }

  static String inOneLine(CompileError error) {
    return CellNames.withoutPackages(CellNames.plain(error.message()))
        .lines()
        .map(String::strip)
        .filter(line -> !line.startsWith("location: class") || line.length() > 16)
        .limit(3)
        .map(line -> line.replaceFirst("^symbol:\\s+", ""))
        .collect(joining(": "));
  }

  private void note(String magic, Code body) {
    open.add(new Piece.OfMagic(magic, body));
    if (magic.equals("sql")) {
      // Beside javac, which takes about as long to warm up.
      sqlErrors.add(
          CompletableFuture.supplyAsync(
              () -> SqlScript.syntaxErrorsIn(body), ForkJoinPool.commonPool()));
    }
  }

  private void include(Code call, CallStack.Target target, Map<String, String> widgets)
      throws Exception {
    List<Piece> outer = open;
    open = new ArrayList<>();
    outer.add(new Piece.Included(call, widgets, open));
    try {
      for (NotebookFiles.Found found : NotebookFiles.read(target.file())) {
        parameters.addAll(RunParameters.namedIn(found.notebook()));
      }
      stack.inside(
          target,
          () -> {
            for (Cell cell : target.cells()) {
              String number =
                  cell.label().matches(".* cell \\d+") ? cell.label().replaceFirst(".* ", "") : "1";
              origins.put(
                  cell,
                  new Origin(
                      Path.of("").toAbsolutePath().relativize(target.file()),
                      Integer.parseInt(number)));
              check(cell);
            }
            return target;
          });
    } finally {
      open = outer;
    }
  }

  private void report(Location place, String message) {
    problems.add(problemAt(place, message));
  }

  private interface Action {
    void take(Code body) throws Exception;
  }

  private record StandIn(String name, boolean takesOneLine, Action action) implements Magic {
    @Override
    public String usage() {
      return name;
    }

    @Override
    public Optional<MimeBundle> run(Code body) throws Exception {
      action.take(body);
      return Optional.empty();
    }
  }
}
