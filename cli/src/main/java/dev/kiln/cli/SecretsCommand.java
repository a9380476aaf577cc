package dev.kiln.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kiln.home.Home;
import dev.kiln.home.SecretStore;
import java.io.Console;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code kiln secrets}. */
@Command(
    name = "secrets",
    description = "Manages the secrets that dbutils.secrets reads.",
    footer = "%nExample: kiln secrets put aws secret-key")
final class SecretsCommand {
  @Command(
      name = "put",
      description =
          "Stores a secret. It is asked for, or read from standard input less one final line end.",
      footer = "%nExample: kiln secrets put aws secret-key < key.txt")
  @SuppressWarnings("SystemConsoleNull") // It is null for a pipe on JDK 17 and 21.
  void put(
      @Parameters(paramLabel = "SCOPE") String scope, @Parameters(paramLabel = "KEY") String key)
      throws IOException {
    // Never an argument, which other users and the shell's history would see.
    Console console = System.console();
    char[] typed = console == null ? null : console.readPassword("Value of %s/%s: ", scope, key);
    byte[] value =
        typed != null
            ? new String(typed).getBytes(UTF_8)
            : System.in.readNBytes(SecretStore.MAX_BYTES + 3);
    // Latin-1 maps each byte to one character and back, so binary secrets pass unharmed.
    String bytes =
        new String(value, StandardCharsets.ISO_8859_1)
            .replaceFirst("\\A\u00ef\u00bb\u00bf", "")
            .replaceFirst("\\r?\\n\\z", "");
    store().put(scope, key, bytes.getBytes(StandardCharsets.ISO_8859_1));
  }

  @Command(
      name = "list",
      description = "Lists the scopes and keys, never the values.",
      footer = "%nExample: kiln secrets list aws")
  void list(@Parameters(paramLabel = "SCOPE", arity = "0..1") Optional<String> only)
      throws IOException {
    SecretStore store = store();
    for (String scope : only.isPresent() ? Set.of(only.get()) : store.scopes()) {
      store.keys(scope).forEach(key -> System.out.println(scope + " " + key));
    }
  }

  @Command(
      name = "delete",
      description = "Removes a secret.",
      footer = "%nExample: kiln secrets delete aws secret-key")
  void delete(
      @Parameters(paramLabel = "SCOPE") String scope, @Parameters(paramLabel = "KEY") String key)
      throws IOException {
    if (!store().delete(scope, key)) {
      throw new IllegalArgumentException(
          "There is no stored secret " + key + " in the scope " + scope + ".");
    }
  }

  private static SecretStore store() throws IOException {
    return new SecretStore(Home.fromEnvironment().open(), System.getenv());
  }
}
