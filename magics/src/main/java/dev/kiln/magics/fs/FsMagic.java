package dev.kiln.magics.fs;

import dev.kiln.display.Display;
import dev.kiln.kernel.Magic;
import dev.kiln.kernel.cell.Code;
import dev.kiln.kernel.cell.Completions;
import dev.kiln.kernel.output.MimeBundle;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** {@code %fs}: one file command. */
public record FsMagic(
    FsCommand command,
    Display display,
    PathCompleter paths,
    Supplier<Map<String, @Nullable Object>> variables)
    implements Magic {
  private static final Pattern LAST_WORD =
      Pattern.compile("(?s)(?:[^\"']|\"[^\"]*+\"|'[^']*+')*+(?:[\"'](.*))?");

  @Override
  public String name() {
    return "fs";
  }

  @Override
  public String usage() {
    return "%fs [--with VARIABLES] COMMAND ARGS  runs a file command on DBFS, such as ls, head, cp, mv or rm; %fs help lists them";
  }

  @Override
  public Optional<MimeBundle> run(Code body) throws IOException {
    return run(command, display, GivenVariables.in(body).words(variables.get()));
  }

  /** Shows a command's table, or returns its text. */
  public static Optional<MimeBundle> run(FsCommand command, Display display, List<Words.Word> words)
      throws IOException {
    List<MimeBundle> result = new ArrayList<>();
    command.run(
        words,
        new FsCommand.Results() {
          @Override
          public <T extends Record> void table(List<T> rows, Class<T> type) {
            display.showRecords(rows, type);
          }

          @Override
          public void text(String text) {
            result.add(MimeBundle.text(text));
          }
        });
    return result.stream().findFirst();
  }

  @Override
  public Completions complete(Code typed) {
    String text = typed.text();
    Matcher openQuote = LAST_WORD.matcher(text);
    int start =
        openQuote.matches() && openQuote.group(1) != null
            ? openQuote.start(1)
            : PathCompleter.lastWordStart(text);
    return text.substring(0, start).isBlank()
        ? Completions.of(typed.from(start), FsCommand.PARAMETERS.keySet().stream())
        : paths.complete(typed.from(start));
  }
}
