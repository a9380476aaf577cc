package dev.kiln.dbfs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kiln.home.Home;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FileOperationsTest {
  @TempDir java.nio.file.Path folder;
  private Home home;
  private Configuration conf;
  private FileOperations files;

  @BeforeEach
  void open() throws IOException {
    home = new Home(folder.resolve("home")).open();
    conf = settings(home);
    files = new FileOperations(conf);
    put("/d/k.txt", "keep");
  }

  static Configuration settings(Home home) {
    Configuration conf = new Configuration(false);
    DbfsFileSystem.settingsFor(home).forEach(conf::set);
    conf.setBoolean("fs.dbfs.impl.disable.cache", true);
    return conf;
  }

  @ParameterizedTest
  @CsvSource({
    "/d/k.txt, dbfs:///d/./k.txt",
    "/d/k.txt, /d",
    "/d, /d/sub",
    "/d, /other/../d",
    "ROOT/d/k.txt, /d/k.txt",
    "/link/k.txt, /d/k.txt",
    "/d, /link/sub",
    "/link, /d",
    "/mnt/up/home/dbfs/d, /d"
  })
  void nothingGoesOntoOrIntoItself(String from, String to) throws IOException {
    Files.createSymbolicLink(home.dbfs().resolve("link"), home.dbfs().resolve("d"));
    new Mounts(home, conf).add(Mount.of(folder.toString(), "/mnt/up", "", Map.of()));
    Path source = path(from.replace("ROOT", "file:" + home.dbfs()));
    assertThatThrownBy(() -> files.copy(source, path(to), true, line -> {}))
        .hasMessageContaining("into itself");
    assertThatThrownBy(() -> files.move(source, path(to), true, line -> {}))
        .hasMessageContaining("into itself");
    assertThat(read("/d/k.txt")).isEqualTo("keep");
  }

  @Test
  void aMoveUpThatWouldLandInItsSourceIsRefused() throws IOException {
    put("/d/e/e/x", "inner");
    assertThatThrownBy(() -> files.move(path("/d/e"), path("/d"), true, line -> {}))
        .hasMessageContaining("into itself");
    assertThat(read("/d/e/e/x")).isEqualTo("inner");
  }

  @Test
  void aMoveThatFailsKeepsItsSourceAndTheOldTarget() throws IOException {
    put("/target/k.txt", "old");
    Thread.currentThread().interrupt();
    assertThatThrownBy(() -> files.move(path("/d/k.txt"), path("/target"), false, line -> {}))
        .isInstanceOf(InterruptedIOException.class);
    assertThat(List.of(read("/d/k.txt"), read("/target/k.txt"))).containsExactly("keep", "old");
    assertThat(home.dbfs().resolve("target").toFile().list()).containsExactly("k.txt");
  }

  @Test
  void aMoveRemovesOnlyWhatItCopied() throws IOException {
    put("/outside/o.txt", "linked");
    Files.createSymbolicLink(home.dbfs().resolve("d/link"), home.dbfs().resolve("outside"));
    Transfer move = new Transfer(files, conf, path("/d"), path("/target"), true);
    move.copy(line -> {});
    put("/d/late.txt", "late");
    assertThatThrownBy(move::removeSources).hasMessageContaining("was not moved");
    assertThat(home.dbfs().resolve("d").toFile().list()).containsExactly("late.txt");
    assertThat(read("/outside/o.txt")).isEqualTo(read("/target/link/o.txt"));
  }

  @Test
  void aFileBeingReplacedKeepsItsOldContentUntilTheEnd() throws IOException {
    StoreLocation.forWriting(path("/d/k.txt"), conf)
        .writeWhole(
            true,
            out -> {
              out.write("new".getBytes(UTF_8));
              out.flush();
              assertThat(read("/d/k.txt")).isEqualTo("keep");
              assertThat(files.list(path("/d"))).hasSize(1);
            });
    assertThat(read("/d/k.txt")).isEqualTo("new");
  }

  @Test
  void removingDoesNotFollowLinks() throws IOException {
    Files.createSymbolicLink(home.dbfs().resolve("link"), home.dbfs().resolve("d"));
    Files.createSymbolicLink(
        Files.createDirectory(home.dbfs().resolve("holder")).resolve("link"),
        home.dbfs().resolve("d"));
    assertThat(files.remove(path("/link/"), true) && files.remove(path("/holder"), true)).isTrue();
    assertThat(home.dbfs().toFile().list()).containsExactly("d");
    assertThat(read("/d/k.txt")).isEqualTo("keep");
  }

  @Test
  void aLinkLoopIsRefusedBeforeAnythingIsCopied() throws IOException {
    Files.createSymbolicLink(home.dbfs().resolve("d/loop"), home.dbfs().resolve("d"));
    assertThatThrownBy(() -> files.copy(path("/d"), path("/copy"), true, line -> {}))
        .hasMessageContaining("never end");
    assertThat(files.status(path("/copy"))).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"/..", "/../x", "d/../../x", "dbfs:///d/..//../x"})
  void noPathClimbsOut(String typed) {
    assertThatThrownBy(() -> path(typed)).hasMessageContaining("climbs out");
    assertThatThrownBy(
            () ->
                FileSystem.get(conf)
                    .create(new Path("dbfs:/" + typed.replaceFirst("(dbfs:)?/*", ""))))
        .hasMessageContaining("climbs out");
  }

  @Test
  void theRootAndTheSampleDataAreProtected() {
    assertThatThrownBy(() -> files.remove(path("/d/.."), true))
        .hasMessageContaining("can't be removed");
    assertThatThrownBy(() -> put("/d/../databricks-datasets/x", ""))
        .hasMessageContaining("read-only");
    assertThatThrownBy(() -> files.remove(path("/databricks-datasets"), true))
        .hasMessageContaining("read-only");
  }

  @Test
  void aMountNeverHidesFiles() throws IOException {
    put("/mnt/full/x", "1");
    assertThatThrownBy(
            () ->
                new Mounts(home, conf).add(Mount.of(folder.toString(), "/mnt/full", "", Map.of())))
        .hasMessageContaining("would hide");
    assertThat(read("/mnt/full/x")).isEqualTo("1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"a:b", "a b%20#?*[.csv", "売上", "-r", "back\\slash"})
  void namesAreLiteral(String name) throws IOException {
    put("/odd/" + name, name);
    files.copy(path("/odd"), path("/copy"), true, line -> {});
    assertThat(files.list(path("/copy")))
        .extracting(status -> status.getPath().toString())
        .containsExactly("dbfs:/copy/" + name);
    assertThat(home.dbfs().resolve("copy").resolve(name)).usingCharset(UTF_8).hasContent(name);
  }

  private static Path path(String typed) {
    return DbfsPaths.parse(typed);
  }

  private void put(String file, String text) throws IOException {
    files.put(path(file), text.getBytes(UTF_8), false);
  }

  private String read(String file) throws IOException {
    return files.head(path(file), 100).text();
  }
}
