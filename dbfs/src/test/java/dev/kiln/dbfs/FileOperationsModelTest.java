package dev.kiln.dbfs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kiln.home.Home;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

/** Random commands, against a map from path to content. A refused command must change nothing. */
class FileOperationsModelTest {
  private static final String FOLDER = "folder";

  record Step(String command, String from, String to) {}

  @Property(seed = "1", tries = 150)
  void commandsDoWhatTheModelDoes(@ForAll("steps") List<Step> steps) throws IOException {
    Home home =
        new Home(Files.createTempDirectory(Path.of("target").toAbsolutePath(), "home")).open();
    FileOperations files = new FileOperations(FileOperationsTest.settings(home));
    Map<String, String> model = new TreeMap<>();
    int serial = 0;
    for (Step step : steps) {
      String content = "text " + serial++;
      Optional<Map<String, String>> expected = predict(step, content, new TreeMap<>(model));
      boolean done = attempt(files, step, content);
      assertThat(done).as("%s on %s", step, model).isEqualTo(expected.isPresent());
      model = expected.orElse(model);
      assertThat(contentsOf(home.dbfs())).as("after %s", step).isEqualTo(model);
    }
  }

  @Provide
  Arbitrary<List<Step>> steps() {
    Arbitrary<String> path =
        Arbitraries.of("/a", "/b")
            .list()
            .ofMinSize(1)
            .ofMaxSize(3)
            .map(names -> String.join("", names));
    return Combinators.combine(Arbitraries.of("put", "put", "mkdirs", "cp", "mv", "rm"), path, path)
        .as(Step::new)
        .list()
        .ofMaxSize(12);
  }

  private static boolean attempt(FileOperations files, Step step, String content) {
    var from = DbfsPaths.parse(step.from());
    try {
      switch (step.command()) {
        case "put" -> files.put(from, content.getBytes(UTF_8), true);
        case "mkdirs" -> files.mkdirs(from);
        case "cp" -> files.copy(from, DbfsPaths.parse(step.to()), true, line -> {});
        case "mv" -> files.move(from, DbfsPaths.parse(step.to()), true, line -> {});
        default -> files.remove(from, true);
      }
      return true;
    } catch (IOException | IllegalArgumentException e) {
      return false;
    }
  }

  private static Optional<Map<String, String>> predict(
      Step step, String content, Map<String, String> tree) {
    String from = step.from();
    Map<String, String> source = new TreeMap<>(tree);
    source.keySet().removeIf(path -> !DbfsPaths.isWithin(path, from));
    boolean possible = true;
    if (step.command().equals("put") || step.command().equals("mkdirs")) {
      possible = place(tree, from, step.command().equals("put") ? content : FOLDER);
    } else if (!step.command().equals("rm")) {
      boolean inside = !FOLDER.equals(tree.get(from)) && FOLDER.equals(tree.get(step.to()));
      String to = step.to() + (inside ? from.substring(from.lastIndexOf('/')) : "");
      possible = !source.isEmpty();
      for (Map.Entry<String, String> entry : source.entrySet()) {
        String target = to + entry.getKey().substring(from.length());
        possible &= !DbfsPaths.isWithin(target, from) && place(tree, target, entry.getValue());
      }
    }
    if (step.command().equals("rm") || step.command().equals("mv")) {
      tree.keySet().removeAll(source.keySet());
    }
    return possible ? Optional.of(tree) : Optional.empty();
  }

  private static boolean place(Map<String, String> tree, String path, String content) {
    String parent = path.substring(0, path.lastIndexOf('/'));
    String old = tree.put(path, content);
    return (old == null || old.equals(FOLDER) == content.equals(FOLDER))
        && (parent.isEmpty() || place(tree, parent, FOLDER));
  }

  private static Map<String, String> contentsOf(Path root) throws IOException {
    Map<String, String> contents = new TreeMap<>();
    try (Stream<Path> all = Files.walk(root)) {
      for (Path path : all.skip(1).toList()) {
        contents.put(
            "/" + root.relativize(path), Files.isDirectory(path) ? FOLDER : Files.readString(path));
      }
    }
    return contents;
  }
}
