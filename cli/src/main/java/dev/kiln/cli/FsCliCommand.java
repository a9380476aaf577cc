package dev.kiln.cli;

import dev.kiln.dbfs.DbfsAccess;
import dev.kiln.dbfs.DbfsFolder;
import dev.kiln.display.Display;
import dev.kiln.home.Home;
import dev.kiln.home.Installation;
import dev.kiln.home.Redactor;
import dev.kiln.magics.dbutils.Fs;
import dev.kiln.magics.fs.FsCommand;
import dev.kiln.magics.fs.Words;
import dev.kiln.spark.log.KernelLog;
import dev.kiln.workspace.advice.SparkAdvice;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code kiln fs}. */
@Command(
    name = "fs",
    description =
        "Runs a %%fs command on DBFS: ls, head, put, cp, mv, rm, mkdirs, mounts and more. `kiln fs help` lists them.",
    footer = "%nExample: kiln fs cp file:$PWD/sales.csv /tmp/")
final class FsCliCommand implements Callable<Integer>, FsCommand.Results {
  @Parameters(paramLabel = "COMMAND ARGS", description = "The command and its arguments.")
  private List<String> words = List.of();

  /**
   * Set if it stands before the file command's name. After that, picocli leaves it among the words.
   */
  @Option(
      names = "--glob",
      description = "Let rm and mv take wildcards. Without it, their arguments are names.")
  private boolean glob;

  @Override
  public Integer call() throws IOException {
    Home home = Home.fromEnvironment().open();
    KernelLog.sendTo(home.logs().resolve("fs.log"));
    new DbfsFolder(home).prepare(Installation.current());
    DbfsAccess dbfs = new DbfsAccess(home);
    boolean helps = words.isEmpty() || words.get(0).equals("help");
    Fs fs = new Fs(dbfs, helps ? System.out::println : System.err::println);
    // The shell has taken the quotes off, so a name can't be told from a pattern.
    List<String> command = new ArrayList<>(words);
    boolean wildcards =
        command.remove("--glob") || glob || helps || !Set.of("rm", "mv").contains(words.get(0));
    try {
      new FsCommand(fs, dbfs)
          .run(command.stream().map(word -> Words.Word.fromShell(word, wildcards)).toList(), this);
    } catch (FileNotFoundException e) {
      throw new FileNotFoundException(
          e.getMessage() + new SparkAdvice(home).hint(e).map(hint -> " " + hint).orElse(""));
    }
    return 0;
  }

  @Override
  public <T extends Record> void table(List<T> rows, Class<T> type) {
    text(Display.asText(rows, type));
  }

  @Override
  public void text(String text) {
    System.out.print(Redactor.PROCESS.redact(text.endsWith("\n") ? text : text + "\n"));
  }
}
