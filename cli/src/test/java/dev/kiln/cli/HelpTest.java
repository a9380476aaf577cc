package dev.kiln.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;

class HelpTest {
  @Test
  void everyCommandHasHelpWithAnExample() {
    List<CommandLine> commands = withSubcommands(new CommandLine(Kiln.class)).toList();
    assertThat(commands)
        .map(command -> command.getCommandSpec().qualifiedName())
        .contains("kiln doctor", "kiln secrets put", "kiln workshop reset");
    for (CommandLine command : commands) {
      assertThat(command.getCommandSpec().findOption("--help")).isNotNull();
      assertThat(command.getUsageMessage(CommandLine.Help.Ansi.OFF))
          .containsPattern("(?m)^Example.*" + command.getCommandSpec().qualifiedName());
    }
  }

  private static Stream<CommandLine> withSubcommands(CommandLine command) {
    return Stream.concat(
        Stream.of(command),
        command.getSubcommands().values().stream().flatMap(HelpTest::withSubcommands));
  }
}
