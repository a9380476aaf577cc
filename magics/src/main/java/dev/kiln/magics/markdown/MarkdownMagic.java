package dev.kiln.magics.markdown;

import dev.kiln.display.Display;
import dev.kiln.kernel.Magic;
import dev.kiln.kernel.cell.Code;
import dev.kiln.kernel.output.MimeBundle;
import java.util.Optional;

/** {@code %md}: shows the cell as Markdown. */
public record MarkdownMagic(Display display) implements Magic {
  @Override
  public String name() {
    return "md";
  }

  @Override
  public String usage() {
    return "%md TEXT  shows Markdown";
  }

  @Override
  public Optional<MimeBundle> run(Code body) {
    display.showMarkdown(body.text().replaceFirst("^[ \\t]*\\R?", ""));
    return Optional.empty();
  }
}
