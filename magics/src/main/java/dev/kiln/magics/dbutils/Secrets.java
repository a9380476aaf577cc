package dev.kiln.magics.dbutils;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kiln.home.Redactor;
import dev.kiln.home.SecretStore;
import dev.kiln.home.Unchecked;
import dev.kiln.magics.help.Help;
import java.util.List;

/** {@code dbutils.secrets}. Once read, a secret shows as {@code [REDACTED]} in all output. */
public final class Secrets {
  /** A secret's name within its scope. */
  public record SecretMetadata(String key) {}

  /** A group of secrets. */
  public record SecretScope(String name) {}

  private final SecretStore store;

  public Secrets(SecretStore store) {
    this.store = store;
  }

  /** Reads a secret as UTF-8 text. */
  public String get(String scope, String key) {
    return new String(getBytes(scope, key), UTF_8);
  }

  /** Reads a secret. */
  public byte[] getBytes(String scope, String key) {
    byte[] value = Unchecked.get(() -> store.get(scope, key));
    Redactor.PROCESS.add(new String(value, UTF_8));
    return value;
  }

  /** Lists the keys of a scope. */
  public List<SecretMetadata> list(String scope) {
    return Unchecked.get(() -> store.keys(scope)).stream().map(SecretMetadata::new).toList();
  }

  /** Lists the scopes. */
  public List<SecretScope> listScopes() {
    return Unchecked.get(store::scopes).stream().map(SecretScope::new).toList();
  }

  /** Lists the methods. */
  public void help() {
    System.out.println(Help.of("secrets").summary());
  }

  /** Describes one method. */
  public void help(String method) {
    System.out.println(Help.of("secrets").details(method));
  }
}
