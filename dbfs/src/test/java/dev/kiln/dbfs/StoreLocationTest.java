package dev.kiln.dbfs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StoreLocationTest {
  @TempDir java.nio.file.Path folder;

  /** Like ABFS, it refuses to rename over a file. */
  private static final class Remote extends RawLocalFileSystem {
    private final int failingRename;
    private int renames;

    Remote(int failingRename) throws IOException {
      this.failingRename = failingRename;
      initialize(URI.create("file:///"), new Configuration(false));
    }

    @Override
    public boolean rename(Path from, Path to) throws IOException {
      if (++renames == failingRename) {
        throw new IOException("The network is down");
      }
      return !exists(to) && super.rename(from, to);
    }
  }

  private void write(int failingRename, char content) throws IOException {
    new StoreLocation(new Remote(failingRename), new Path(folder.resolve("a").toUri()))
        .writeWhole(true, out -> out.write(content));
  }

  @Test
  void aFailedReplacementLeavesTheOldFile() throws IOException {
    write(0, '1');
    write(0, '2');
    for (int step : new int[] {1, 2}) {
      assertThatThrownBy(() -> write(step, '3')).hasMessage("The network is down");
      assertThat(Files.readString(folder.resolve("a"))).isEqualTo("2");
      assertThat(folder.toFile().list()).containsExactly("a");
    }
  }

  @Test
  void aFileThatComesDuringTheWriteIsNotReplaced(@TempDir java.nio.file.Path place)
      throws IOException {
    java.nio.file.Path file = place.resolve("1.json");
    StoreLocation stored =
        new StoreLocation(LocalStore.open(new Configuration()), LocalStore.pathOf(file));
    assertThatThrownBy(() -> stored.writeWhole(false, out -> Files.writeString(file, "theirs")))
        .isInstanceOf(org.apache.hadoop.fs.FileAlreadyExistsException.class);
    assertThat(file).hasContent("theirs");
    assertThat(place.toFile().list()).containsExactly("1.json");
  }
}
