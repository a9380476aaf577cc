package dev.kiln.kernel.definitions;

import dev.kiln.kernel.bytecode.Linker;
import dev.kiln.kernel.bytecode.Nest;
import dev.kiln.kernel.cell.Code;
import dev.kiln.kernel.compile.Compilation;
import dev.kiln.kernel.compile.Javac;
import dev.kiln.kernel.imports.Imports;
import dev.kiln.kernel.imports.LibraryNames;
import dev.kiln.kernel.loading.SharedClassLoader;
import dev.kiln.kernel.loading.Slot;
import dev.kiln.kernel.naming.CellNames;
import dev.kiln.kernel.source.GeneratedSource;
import dev.kiln.kernel.source.SourceEdits;
import dev.kiln.kernel.source.Unit;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Compiles a notebook's cells, and keeps what they declare. Only the cell thread may use it. */
public final class CellCompiler implements Closeable {
  /**
   * A part of a cell that is ready to run.
   *
   * @param className of the class that has its steps
   * @param slots the fields of its variables, by name
   * @param sources what javac was given, the cell's own class first
   * @param resetFields static fields of earlier classes whose values could not be kept
   */
  public record Compiled(
      String className,
      List<CellStep> steps,
      Map<String, Slot> slots,
      List<GeneratedSource> sources,
      List<String> resetFields) {}

  final Declarations declarations;
  final Linker linker;
  final Javac javac;
  final LibraryNames libraries;
  final BiConsumer<Unit, SourceEdits> plugins;
  private final SharedClassLoader loader;

  public CellCompiler(
      SharedClassLoader loader,
      Imports defaults,
      Linker linker,
      Supplier<List<Path>> usersJars,
      BiConsumer<Unit, SourceEdits> plugins) {
    this.loader = loader;
    this.linker = linker;
    this.plugins = plugins;
    declarations = new Declarations(defaults);
    javac = new Javac(loader, usersJars);
    libraries = new LibraryNames(loader.classPath());
  }

  public Declarations declarations() {
    return declarations;
  }

  public LibraryNames libraries() {
    return libraries;
  }

  /** For each nest in use, by its name in the JVM, the name of its type or method. */
  public Map<String, String> namesByNest() {
    Map<String, String> names = new HashMap<>();
    declarations
        .usable()
        .forEach(
            definition ->
                linker
                    .current(definition.nestName())
                    .ifPresent(nest -> names.put(nest.name(), definition.name())));
    return names;
  }

  /**
   * Compiles and loads a part of a cell, with the earlier definitions that it changes. If that
   * fails, nothing has changed.
   *
   * @param cell all of the cell's units
   */
  public Compiled compile(Code code, List<Unit> segment, List<Unit> cell) {
    return new Batch(this, new BatchContents(this, code, segment, cell, earlier -> false))
        .compile();
  }

  /** Compiles again what uses some variables, after their declarations have failed. */
  public void recompileUsersOf(Set<String> variables, Code code) {
    recompile(
        code,
        earlier ->
            !Collections.disjoint(
                variables,
                declarations.isWaiting(earlier)
                    ? earlier.names()
                    : linker.current(earlier.nestName()).map(Nest::variables).orElse(Set.of())));
  }

  /** Compiles every definition again, since a constant leaves no trace of its rebuilt class. */
  public void recompileForNewBuild(Code code) {
    recompile(code, earlier -> true);
  }

  private void recompile(Code code, Predicate<Definition> outdated) {
    Batch batch = new Batch(this, new BatchContents(this, code, List.of(), List.of(), outdated));
    if (batch.hasDefinitions()) {
      batch.compile();
    }
  }

  /** Gives {@code work} the compilation of half-written code, for its types. */
  public void analyze(Code code, List<Unit> cell, Consumer<Compilation> work) {
    new Batch(this, new BatchContents(this, code, cell, cell, earlier -> false)).analyze(work);
  }

  String newClassName() {
    return CellNames.CELL + loader.nextNumber();
  }

  @Override
  public void close() throws IOException {
    javac.close();
  }
}
