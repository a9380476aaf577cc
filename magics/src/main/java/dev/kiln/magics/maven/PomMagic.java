package dev.kiln.magics.maven;

import dev.kiln.kernel.Magic;
import dev.kiln.kernel.cell.CellFailure;
import dev.kiln.kernel.cell.Code;
import dev.kiln.kernel.output.MimeBundle;
import dev.kiln.magics.fs.Words;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * {@code %loadFromPOM}: adds the dependencies of a POM, which is a file or the rest of the cell.
 */
public record PomMagic(LibraryInstaller installer, Path scratch) implements Magic {
  @Override
  public String name() {
    return "loadFromPOM";
  }

  @Override
  public String usage() {
    return "%loadFromPOM FILE  adds a POM's dependencies; %%loadFromPOM takes <dependency> and <repository> elements below it";
  }

  @Override
  public boolean takesOneLine() {
    return true;
  }

  @Override
  public Optional<MimeBundle> run(Code body) throws IOException, InterruptedException {
    String text = body.text().strip();
    if (text.startsWith("<")) {
      add(
          Files.writeString(
              Files.createTempFile(scratch, "pom", ".xml"), PomFragment.complete(text)),
          body);
      return Optional.empty();
    }
    List<String> words = Words.texts(text);
    if (words.size() != 1) {
      throw new CellFailure("UsageError", usage());
    }
    Path pom = installer.libraries().fileOf(words.get(0));
    if (!Files.isRegularFile(pom)) {
      throw new FileNotFoundException(words.get(0) + " does not exist.");
    }
    add(pom, body);
    return Optional.empty();
  }

  private void add(Path pom, Code cell) throws IOException, InterruptedException {
    installer.install(
        installer
            .libraries()
            .add(
                List.of(),
                new Resolver(false, installer.libraries().repositories(), List.of())
                    .requestFor(pom)),
        cell);
  }
}
