package dev.kiln.magics.maven;

import static java.util.Objects.requireNonNull;

import dev.kiln.kernel.Magic;
import dev.kiln.kernel.cell.CellFailure;
import dev.kiln.kernel.cell.Code;
import dev.kiln.kernel.output.MimeBundle;
import dev.kiln.magics.fs.Words;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * {@code %jars} and {@code %classpath}: add local files. They differ in what a folder means: the
 * jars in it, or its classes and resources.
 */
public record ClassPathMagic(String name, LibraryInstaller installer) implements Magic {
  private static final Pattern WILDCARD = Pattern.compile("[*?\\[{]");

  @Override
  public String usage() {
    return "%"
        + name
        + " PATH ...  adds "
        + (takesJarsOnly() ? "jars, or the folders that hold them" : "jars and folders of classes")
        + "; wildcards work";
  }

  @Override
  public boolean takesOneLine() {
    return true;
  }

  @Override
  public Optional<MimeBundle> run(Code body) throws IOException, InterruptedException {
    runForValue(body);
    return Optional.empty();
  }

  @Override
  public List<String> runForValue(Code body) throws IOException, InterruptedException {
    List<String> entries = new ArrayList<>();
    for (String word : Words.texts(body.text())) {
      List<Path> found = matchesOf(installer.libraries().fileOf(word));
      if (found.isEmpty()) {
        throw new FileNotFoundException(
            word
                + (WILDCARD.matcher(word).find() || Files.exists(Path.of(word))
                    ? " has no jar."
                    : " does not exist."));
      }
      found.forEach(path -> entries.add(path.toString()));
    }
    if (entries.isEmpty()) {
      throw new CellFailure("UsageError", usage());
    }
    installer.install(installer.libraries().add(entries, Resolver.Request.NONE), body);
    return entries;
  }

  private boolean takesJarsOnly() {
    return name.equals("jars");
  }

  private List<Path> matchesOf(Path typed) throws IOException {
    if (Files.isRegularFile(typed) || (Files.isDirectory(typed) && !takesJarsOnly())) {
      return List.of(typed);
    }
    Path pattern =
        (Files.isDirectory(typed) ? typed.resolve("*") : typed).toAbsolutePath().normalize();
    Path base = pattern;
    while (!Files.isDirectory(base)) {
      base = requireNonNull(base.getParent());
    }
    Path folder = base;
    Path below = folder.relativize(pattern);
    PathMatcher matcher = FileSystems.getDefault().getPathMatcher("glob:" + below);
    try (Stream<Path> all =
        Files.walk(
            folder,
            below.toString().contains("**") ? Integer.MAX_VALUE : below.getNameCount(),
            FileVisitOption.FOLLOW_LINKS)) {
      return all.filter(path -> !path.equals(folder) && matcher.matches(folder.relativize(path)))
          .filter(
              path ->
                  Files.isDirectory(path)
                      ? !takesJarsOnly()
                      : path.toString().toLowerCase(Locale.ROOT).endsWith(".jar"))
          .sorted()
          .toList();
    }
  }
}
