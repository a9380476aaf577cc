package dev.kiln.cli;

import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** {@code kiln completion}. */
@Command(
    name = "completion",
    description = "Prints the script that completes kiln's commands and options in bash and zsh.",
    footer = "%nExample, in ~/.bashrc: eval \"$(kiln completion)\"")
final class CompletionCommand implements Runnable {
  @Spec private CommandSpec own = CommandSpec.create();

  @Override
  public void run() {
    System.out.println(AutoComplete.bash("kiln", own.root().commandLine()));
  }
}
