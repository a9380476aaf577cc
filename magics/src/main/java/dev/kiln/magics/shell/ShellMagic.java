package dev.kiln.magics.shell;

import static java.util.stream.Collectors.joining;

import dev.kiln.dbfs.DbfsFolder;
import dev.kiln.home.Home;
import dev.kiln.home.Installation;
import dev.kiln.kernel.Kernel;
import dev.kiln.kernel.Magic;
import dev.kiln.kernel.cell.CellFailure;
import dev.kiln.kernel.cell.Code;
import dev.kiln.kernel.cell.Completions;
import dev.kiln.kernel.cell.Interruption;
import dev.kiln.kernel.eval.JavaEvaluator;
import dev.kiln.kernel.output.MimeBundle;
import dev.kiln.kernel.output.Output;
import dev.kiln.magics.fs.GivenVariables;
import dev.kiln.magics.fs.PathCompleter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** {@code %sh} and {@code !}: a fresh bash in the notebook's folder. */
public final class ShellMagic implements Magic {
  private static final Pattern OPTIONS =
      Pattern.compile(
          "(?:[ \\t]*+(?:(-e)|(--no-namespace)|(--with[ =]\\w+(?:, *\\w+)*))(?=\\s|$))*");
  private static final String DBFS = "/dbfs";

  private final Home home;
  private final Installation installation;
  private final Path scratch;
  private final Output output;
  private final JavaEvaluator java;
  private final PathCompleter paths;
  private final DbfsNamespace namespace;
  private @Nullable Path plainRoot;

  public ShellMagic(
      Home home, Installation installation, Path scratch, Kernel kernel, PathCompleter paths) {
    this.installation = installation;
    this.home = home;
    this.scratch = scratch;
    this.output = kernel.output();
    this.java = kernel.java();
    this.paths = paths;
    this.namespace = new DbfsNamespace(home.dbfs(), scratch);
  }

  @Override
  public String name() {
    return "sh";
  }

  @Override
  public String usage() {
    return "%sh [-e] [--no-namespace] [--with VARIABLES] SCRIPT, or !SCRIPT  runs bash, where /dbfs is DBFS; -e stops at the first failure";
  }

  @Override
  public Optional<MimeBundle> run(Code body) throws IOException, InterruptedException {
    MatchResult options = OPTIONS.matcher(body.text()).results().findFirst().orElseThrow();
    boolean strict = options.group(1) != null;
    Map<String, String> given =
        options.group(3) == null
            ? Map.of()
            : GivenVariables.in(body.from(options.start(3))).texts(java.values());
    DbfsFolder folder = new DbfsFolder(home);
    List<String> stores = folder.outOfReach();
    String script = body.text().substring(options.end()).replace("\r\n", "\n");
    List<String> command = new ArrayList<>();
    if (!namespace.isNeedless()) {
      Optional<List<String>> prefix =
          options.group(2) == null ? namespace.prefixFor(script) : Optional.empty();
      prefix.ifPresent(command::addAll);
      if (prefix.isEmpty() && script.contains(DBFS)) {
        script = DbfsRewriter.rewrite(script, plainRoot().toString(), stores);
      }
    }
    // A file, since an argument is limited in size, and any user can read one in ps.
    Path file = Files.writeString(Files.createTempFile(scratch, "cell", ".sh"), script + "\n");
    List<String> problems = new ArrayList<>();
    boolean inNamespace = !command.isEmpty();
    NamespaceSymptoms symptoms = new NamespaceSymptoms(output.open("stdout"));
    try {
      // Run as a string under this name, bash's messages read "%sh: line 2: ...".
      command.addAll(
          List.of(
              "bash", strict ? "-ec" : "-c", "eval \"$(shift $#; cat \"$KILN_CELL\")\"", "%sh"));
      int status =
          ShellProcess.run(command, environment -> prepare(environment, file, given), symptoms);
      if (inNamespace && symptoms.seen()) {
        output.warn(NamespaceSymptoms.ADVICE);
      }
      if (status != 0) {
        problems.add("The script ended with exit status " + status + ".");
        if (!inNamespace && !namespace.isNeedless() && body.text().contains(DBFS)) {
          problems.add(
              "This script had no real /dbfs. What it calls or writes out must use $DBFS_ROOT.");
        }
        stores.stream()
            .filter(body.text()::contains)
            .forEach(
                point ->
                    problems.add(
                        point + " is an object store, which the shell can't reach. Use %fs cp."));
      }
    } finally {
      problems.addAll(Interruption.shielded(() -> tidy(folder, file)));
    }
    if (!problems.isEmpty()) {
      throw new CellFailure("ShellError", problems.stream().limit(5).collect(joining("\n")));
    }
    return Optional.empty();
  }

  @Override
  public Completions complete(Code typed) {
    Code word = typed.from(PathCompleter.lastWordStart(typed.text()));
    return word.text().startsWith(DBFS + "/")
        ? paths.complete(word.from(DBFS.length()))
        : Completions.none(typed.end());
  }

  private static void prepare(
      Map<String, String> environment, Path script, Map<String, String> given) {
    environment.putAll(given);
    environment.put("KILN_CELL", script.toString());
    // The kernel's Spark home is of no use to a spark-submit that the script might call.
    environment.remove("SPARK_HOME");
  }

  private List<String> tidy(DbfsFolder folder, Path script) {
    try {
      Files.delete(script);
      return folder.repair(installation);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The DBFS folder under a name that needs no quoting, wherever in a script it stands. */
  private Path plainRoot() throws IOException {
    if (home.dbfs().toString().matches("[\\w./-]+")) {
      return home.dbfs();
    }
    if (plainRoot == null || !Files.exists(plainRoot)) {
      Path folder = Files.createTempDirectory(Path.of("/tmp"), "kiln");
      folder.toFile().deleteOnExit();
      plainRoot = Files.createSymbolicLink(folder.resolve("dbfs"), home.dbfs());
      plainRoot.toFile().deleteOnExit();
    }
    return plainRoot;
  }
}
