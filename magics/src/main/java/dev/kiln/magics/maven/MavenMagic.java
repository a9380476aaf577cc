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
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/** {@code %maven}: adds libraries to the running kernel and its executors. */
public record MavenMagic(LibraryInstaller installer) implements Magic {
  private static final Pattern ARGUMENT =
      Pattern.compile(
          "(?i)--offline|--sources|[^=;(]*pom\\.xml|[\\w.-]+(:[\\w.-]+){1,3}:[\\w.+,()\\[\\]-]+|[^=;(]+\\.jar");

  @Override
  public String name() {
    return "maven";
  }

  @Override
  public String usage() {
    return "%maven [--offline] [--sources] GROUP:ARTIFACT:VERSION, FILE.jar or pom.xml ...  adds libraries or a project; run it again after a rebuild";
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
    boolean withSources = words.remove("--sources");
    if (words.isEmpty()) {
      throw new CellFailure("UsageError", usage());
    }
    List<String> files =
        words.stream().filter(word -> word.toLowerCase(Locale.ROOT).endsWith(".jar")).toList();
    words.removeAll(files);
    List<String> projects =
        words.stream()
            .filter(
                word ->
                    word.endsWith(".xml")
                        || Files.exists(installer.libraries().fileOf(word).resolve("pom.xml")))
            .toList();
    words.removeAll(projects);
    Resolver resolver = new Resolver(offline, installer.libraries().repositories(), List.of());
    List<Resolver.Request> requests = new ArrayList<>(List.of(resolver.request(words)));
    for (String project : projects) {
      Path pom = installer.libraries().fileOf(project);
      if (!Files.exists(pom)) {
        throw new FileNotFoundException(project + " does not exist.");
      }
      requests.add(
          resolver.requestForProject(
              Files.isDirectory(pom) ? pom.resolve("pom.xml") : pom, installer));
    }
    Resolver.Request all =
        wanted -> requests.stream().flatMap(request -> request.resolve(wanted).stream()).toList();
    installer.install(
        installer.libraries().add(files, withSources ? resolver.withSources(all) : all), body);
    return Optional.empty();
  }
}
