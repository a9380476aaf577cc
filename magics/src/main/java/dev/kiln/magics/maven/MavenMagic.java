package dev.kiln.magics.maven;

import static java.util.stream.Collectors.joining;

import dev.kiln.kernel.Magic;
import dev.kiln.kernel.cell.CellFailure;
import dev.kiln.kernel.cell.Code;
import dev.kiln.kernel.output.MimeBundle;
import dev.kiln.kernel.output.Output;
import dev.kiln.magics.fs.Words;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** {@code %maven}: adds libraries to the running kernel and its executors. */
public record MavenMagic(Output output, LibraryInstaller installer) implements Magic {
  @Override
  public String name() {
    return "maven";
  }

  @Override
  public String usage() {
    return "%maven [--offline] GROUP:ARTIFACT:VERSION or FILE.jar ...  adds libraries to the kernel and the executors";
  }

  @Override
  public Optional<MimeBundle> run(Code body) throws IOException, InterruptedException {
    List<String> words =
        new ArrayList<>(Words.split(body.text()).stream().map(Words.Word::text).toList());
    Resolver resolver = new Resolver(words.remove("--offline"), List.of(), List.of());
    if (words.isEmpty()) {
      throw new CellFailure("UsageError", usage());
    }
    List<String> files =
        words.stream().filter(word -> word.toLowerCase(Locale.ROOT).endsWith(".jar")).toList();
    words.removeAll(files);
    List<Path> jars = installer.add(files, words, resolver);
    output.println(
        jars.isEmpty()
            ? "Nothing new to add."
            : "Added "
                + jars.stream().map(jar -> jar.getFileName().toString()).collect(joining(", ")));
    return Optional.empty();
  }
}
