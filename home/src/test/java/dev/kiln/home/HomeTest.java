package dev.kiln.home;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HomeTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a.b é c\n",
        "\uFEFFa.b=é c",
        "\r\n# note\r\n  a.b \t é c  \r\n\r\n",
        "a.b : é c\r"
      })
  void readsSparkDefaultsAsPeopleSaveThem(String text) throws IOException {
    Home home = new Home(folder).open();
    Files.writeString(home.sparkDefaultsFile(), text);
    assertThat(home.sparkDefaults()).isEqualTo(Map.of("a.b", "é c"));
  }

  @Test
  void namesAFileThatIsNotUtf8() throws IOException {
    Home home = new Home(folder).open();
    Files.writeString(home.sparkDefaultsFile(), "a.b c", StandardCharsets.UTF_16);
    assertThatThrownBy(home::sparkDefaults)
        .hasMessageEndingWith("spark-defaults.conf is not UTF-8 text. Save it as UTF-8.");
  }

  @Test
  void theEnvironmentWinsOverAStoredSecretUnlessItIsEmpty() throws IOException {
    Home home = new Home(folder).open();
    SecretStore store =
        new SecretStore(
            home, Map.of("KILN_SECRET_MY_SCOPE__A", "env", "KILN_SECRET_MY_SCOPE__B", ""));
    store.put("my-scope", "a", "file".getBytes(UTF_8));
    store.put("My-Scope", "b", "file".getBytes(UTF_8));
    assertThat(store.get("my-scope", "a")).asString(UTF_8).isEqualTo("env");
    assertThat(store.get("my-scope", "b")).asString(UTF_8).isEqualTo("file");
    assertThat(store.scopes()).containsExactly("my-scope");
    assertThat(store.keys("my-scope")).containsExactly("a", "b");
  }
}
