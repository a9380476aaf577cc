package dev.kiln.cli;

import static java.util.Objects.requireNonNull;

import dev.kiln.home.Installation;
import dev.kiln.home.Problems;
import dev.kiln.home.Redactor;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.ScopeType;

/** The {@code kiln} command. */
@Command(
    name = "kiln",
    description = "Notebooks where Java is a first-class Spark language.",
    footer = "%nExample: kiln lab",
    mixinStandardHelpOptions = true,
    scope = ScopeType.INHERIT,
    versionProvider = Kiln.Version.class,
    subcommands = {
      LabCommand.class,
      RunCommand.class,
      CompileCommand.class,
      PackageCommand.class,
      ImportCommand.class,
      ExportCommand.class,
      InstallCommand.class,
      ServeCommand.class,
      WorkshopCommand.class,
      SetupCommand.class,
      FsCliCommand.class,
      SecretsCommand.class,
      DoctorCommand.class,
      CompletionCommand.class
    })
public final class Kiln {
  static final class Version implements IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"kiln " + Installation.version()};
    }
  }

  private Kiln() {}

  public static void main(String[] args) {
    Redactor.PROCESS.addSettings(System.getenv());
    // An argument that begins with @ is a name, not a file of more arguments.
    CommandLine command = new CommandLine(new Kiln()).setExpandAtFiles(false);
    requireNonNull(command.getSubcommands().get("fs")).setStopAtPositional(true);
    command.setExecutionExceptionHandler(
        (failure, failed, parsed) -> {
          failed.getErr().println("kiln: " + Problems.describe(failure));
          return failed.getCommandSpec().exitCodeOnExecutionException();
        });
    System.exit(command.execute(args));
  }
}
