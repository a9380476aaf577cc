package dev.kiln.packaging;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.kiln.formats.NotebookFiles;
import dev.kiln.home.Home;
import dev.kiln.home.Installation;
import dev.kiln.job.Needs;
import dev.kiln.kernel.compile.Javac;
import dev.kiln.magics.maven.Libraries;
import dev.kiln.magics.sql.SqlScript;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.text.StringEscapeUtils;

/** {@code kiln package}: makes a notebook a jar for plain Spark, or a Maven project. */
public final class Packager {
  /**
   * How it went.
   *
   * @param problems if there are any, nothing was written
   * @param packages what {@code spark-submit --packages} must fetch
   */
  public record Result(List<Problem> problems, List<String> packages, Set<String> parameters) {}

  /** A job's source by its paths, and all that it must be built with. */
  record Job(
      String name,
      String mainClass,
      Map<String, String> sources,
      List<Path> runtime,
      List<Path> local,
      Map<Path, String> libraries,
      List<String> packages) {}

  private static final Pattern COMPUTED_WIDGET =
      Pattern.compile(
          "widgets\\s*\\.\\s*(text|dropdown|combobox|multiselect|get|getList|getArgument)\\s*\\(\\s*+(?!\"[^\"]*\"\\s*[,)])|widgets\\s*\\.\\s*getAll");

  private static final Pattern SQL_LITERAL =
      Pattern.compile(
          "\\.sql\\(\\s*+(?:\"{3}((?:(?!\"{3})[\\s\\S])*+)\"{3}|\"((?:[^\"\\\\]|\\\\.)*+)\")\\s*+[,)]");

  private Packager() {}

  /** The target is a jar if its name ends so, and else a new folder. */
  public static Result pack(Path file, Path target) throws Exception {
    List<NotebookFiles.Found> found = NotebookFiles.find(file);
    if (found.size() > 1) {
      throw new IOException(
          file
              + " has "
              + found.size()
              + " notebooks. A job is made of one, which can %run others.");
    }
    Home home = Home.fromEnvironment();
    try (DryRun notebook = new DryRun(home)) {
      List<Problem> problems = notebook.check(found.get(0));
      if (!problems.isEmpty()) {
        return new Result(problems, List.of(), Set.of());
      }
      if (notebook.pieces.isEmpty()) {
        throw new IOException(file + " has no cell to run.");
      }
      Refusals refusals = new Refusals(notebook);
      Optional<Job> job = translate(notebook, found.get(0).name(), home, refusals);
      if (job.isPresent() && target.toString().toLowerCase(Locale.ROOT).endsWith(".jar")) {
        JobJar.write(job.get(), target);
      } else if (job.isPresent()) {
        MavenProject.write(job.get(), target);
      }
      return new Result(
          refusals.all(), job.map(Job::packages).orElse(List.of()), notebook.parameters);
    }
  }

  private static Optional<Job> translate(DryRun notebook, String name, Home home, Refusals refusals)
      throws IOException {
    JobSource source = new JobSource(notebook, name, refusals);
    List<Piece> pieces =
        JobSource.flat(notebook.pieces)
            .filter(piece -> !(piece instanceof Piece.OfMagic magic && magic.name().equals("md")))
            .toList();
    Libraries.Used used = notebook.libraries.used();
    String code =
        Stream.concat(pieces.stream().map(piece -> piece.code().text()), used.provided().stream())
            .collect(joining(";\n"));
    Bundle bundle = new Bundle(code, Installation.current());
    Set<Needs> needs =
        bundle.needs(pieces.stream().flatMap(Packager::sqlIn).allMatch(SqlScript::isPlain));
    Map<String, String> sources;
    try (Javac javac = new Javac(notebook.loader, notebook.libraries::jarsOfUser)) {
      sources =
          javac.run(
              source.files.stream().map(JobFile::source).toList(),
              any -> Map.of(),
              compilation -> {
                Program program = new Program(compilation, source.files, refusals);
                if (refusals.all().isEmpty()) {
                  compilation
                      .problems()
                      .forEach(
                          problem ->
                              refusals.add(
                                  problem.error().place(),
                                  "As part of one program this doesn't compile: "
                                      + DryRun.inOneLine(problem.error())));
                }
                if (!compilation.problems().isEmpty()) {
                  return Map.of();
                }
                List<String> sharing = new TaskVariables(program, source).apply();
                new PlainJava(program).apply();
                String settings =
                    call("withParameters", notebook.parameters.stream().map(JobSource::quoted))
                        + (COMPUTED_WIDGET.matcher(code).find()
                            ? "\n      .withComputedParameters()"
                            : "")
                        + call(
                            "needing",
                            needs.stream()
                                .map(
                                    each ->
                                        source.main.shortened(Needs.class.getName()) + "." + each))
                        + call(
                            "sharingFieldsOf",
                            sharing.stream().map(type -> source.main.shortened(type) + ".class"));
                Map<String, String> finished = program.sources();
                finished.computeIfPresent(
                    source.main.path(),
                    (path, text) ->
                        text.replaceFirst(
                            Pattern.quote(JobSource.SETTINGS), Matcher.quoteReplacement(settings)));
                return finished;
              });
    }
    List<Path> local = Stream.concat(used.local().stream(), home.userJars().stream()).toList();
    return refusals.all().isEmpty()
        ? Optional.of(
            new Job(
                name,
                source.main.packageName + "." + source.main.name,
                sources,
                bundle.runtime(),
                local,
                used.coordinates(),
                bundle.packagesFor(needs)))
        : Optional.empty();
  }

  /** A {@code %sql} cell, or the whole statements that Java gives to {@code spark.sql}. */
  private static Stream<String> sqlIn(Piece piece) {
    return piece instanceof Piece.OfMagic magic && magic.name().equals("sql")
        ? Stream.of(piece.code().text())
        : SQL_LITERAL
            .matcher(piece.code().text())
            .results()
            .map(
                call ->
                    StringEscapeUtils.unescapeJava(
                        requireNonNullElse(call.group(1), call.group(2))));
  }

  private static String call(String method, Stream<String> arguments) {
    String list = arguments.collect(joining(", "));
    return list.isEmpty() ? "" : "\n      ." + method + "(" + list + ")";
  }
}
