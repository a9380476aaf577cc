package dev.kiln.magics.maven;

import dev.kiln.kernel.Magic;
import dev.kiln.kernel.cell.CellFailure;
import dev.kiln.kernel.cell.Code;
import dev.kiln.kernel.output.MimeBundle;
import dev.kiln.magics.fs.Words;
import java.util.List;
import java.util.Optional;

/** {@code %mavenRepo}: names one more repository for later libraries. */
public record MavenRepoMagic(Libraries libraries) implements Magic {
  @Override
  public String name() {
    return "mavenRepo";
  }

  @Override
  public String usage() {
    return "%mavenRepo ID URL  adds a repository for %maven";
  }

  @Override
  public boolean takesOneLine() {
    return true;
  }

  @Override
  public Optional<MimeBundle> run(Code body) {
    List<String> words = Words.texts(body.text());
    if (words.size() != 2 || !words.get(1).matches("(https?|file):/.*")) {
      throw new CellFailure("UsageError", usage());
    }
    libraries.addRepository(Resolver.repository(words.get(0), words.get(1)));
    return Optional.empty();
  }
}
