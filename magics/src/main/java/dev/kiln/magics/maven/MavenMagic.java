package dev.kiln.magics.maven;

import dev.kiln.kernel.Magic;
import dev.kiln.kernel.cell.CellFailure;
import dev.kiln.kernel.cell.Code;
import dev.kiln.kernel.output.MimeBundle;
import dev.kiln.magics.fs.Words;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/** {@code %maven}: adds libraries to the running kernel and its executors. */
public record MavenMagic(LibraryInstaller installer) implements Magic {
  private static final Pattern ARGUMENT =
      Pattern.compile("(?i)--offline|[\\w.-]+(:[\\w.-]+){1,3}:[\\w.+,()\\[\\]-]+|[^=;(]+\\.jar");

  @Override
  public String name() {
    return "maven";
  }

  @Override
  public String usage() {
    return "%maven [--offline] GROUP:ARTIFACT:VERSION or FILE.jar ...  adds libraries to the kernel and the executors";
  }

  @Override
  public boolean takesOneLine() {
    return true;
  }

  @Override
  public boolean goesOnWith(String line) {
    return !line.startsWith("%")
        && !line.startsWith("//")
        && Arrays.stream(line.replaceAll("\"[^\"]*\\.jar\"|'[^']*\\.jar'", "a.jar").split("\\s+"))
            .allMatch(ARGUMENT.asMatchPredicate());
  }

  @Override
  public Optional<MimeBundle> run(Code body) throws IOException, InterruptedException {
    List<String> words = new ArrayList<>(Words.texts(body.text()));
    boolean offline = words.remove("--offline");
    if (words.isEmpty()) {
      throw new CellFailure("UsageError", usage());
    }
    List<String> files =
        words.stream().filter(word -> word.toLowerCase(Locale.ROOT).endsWith(".jar")).toList();
    words.removeAll(files);
    installer.install(
        installer
            .libraries()
            .add(
                files,
                new Resolver(offline, installer.libraries().repositories(), List.of())
                    .request(words)));
    return Optional.empty();
  }
}
