package dev.kiln.home;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A home's secrets: one owner-only file for each, in a folder for each scope. The environment
 * variable {@code KILN_SECRET_<SCOPE>__<KEY>} wins over a file. Names ignore letter case.
 */
public final class SecretStore {
  public static final int MAX_BYTES = 128 * 1024;

  private static final String PREFIX = "KILN_SECRET_";
  private static final Pattern NAME = Pattern.compile("[\\w@-][\\w@.-]{0,127}");
  private static final Pattern VARIABLE = Pattern.compile(PREFIX + "(\\w+?)__(\\w+)");

  private final Path scopes;
  private final Map<String, String> environment;

  public SecretStore(Home home, Map<String, String> environment) {
    this.scopes = home.secrets().resolve("scopes");
    this.environment = environment;
  }

  public void put(String scope, String key, byte[] value) throws IOException {
    if (value.length == 0 || value.length > MAX_BYTES) {
      throw new IllegalArgumentException("A secret must have between 1 byte and 128 KB.");
    }
    Path file = file(scope, key);
    Files.createDirectories(
        file.getParent(),
        PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    AtomicFiles.writePrivate(file, value);
  }

  public byte[] get(String scope, String key) throws IOException {
    Path file = file(scope, key);
    String fromEnvironment = environment.get(variable(scope, key));
    // CI systems set the variable of a secret that they withhold to the empty string.
    if (fromEnvironment != null && !fromEnvironment.isEmpty()) {
      return fromEnvironment.getBytes(UTF_8);
    }
    if (!Files.exists(file)) {
      throw new IllegalArgumentException(
          "Secret does not exist with scope: %s and key: %s. Store it with `kiln secrets put %s %s`, or set %s."
              .formatted(scope, key, scope, key, variable(scope, key)));
    }
    return Files.readAllBytes(file);
  }

  /** Whether there was such a secret. */
  public boolean delete(String scope, String key) throws IOException {
    return Files.deleteIfExists(file(scope, key));
  }

  public SortedSet<String> scopes() throws IOException {
    SortedSet<String> names = new TreeSet<>();
    for (String scope : namesIn(scopes)) {
      if (!namesIn(scopes.resolve(scope)).isEmpty()) {
        names.add(scope);
      }
    }
    variables().forEach(variable -> addUnlessKnown(names, variable.group(1)));
    return names;
  }

  public SortedSet<String> keys(String scope) throws IOException {
    SortedSet<String> names = namesIn(scopes.resolve(checked(scope)));
    variables()
        .filter(variable -> variable.group(1).equals(inVariable(scope)))
        .forEach(variable -> addUnlessKnown(names, variable.group(2)));
    return names;
  }

  private Stream<Matcher> variables() {
    return environment.keySet().stream().map(VARIABLE::matcher).filter(Matcher::matches);
  }

  private static void addUnlessKnown(Set<String> names, String variablePart) {
    if (names.stream().noneMatch(name -> inVariable(name).equals(variablePart))) {
      names.add(variablePart.toLowerCase(Locale.ROOT));
    }
  }

  private static SortedSet<String> namesIn(Path folder) throws IOException {
    if (!Files.isDirectory(folder)) {
      return new TreeSet<>();
    }
    try (Stream<Path> files = Files.list(folder)) {
      return files
          .map(file -> file.getFileName().toString())
          .filter(NAME.asMatchPredicate())
          .collect(Collectors.toCollection(TreeSet::new));
    }
  }

  private Path file(String scope, String key) {
    return scopes.resolve(checked(scope)).resolve(checked(key));
  }

  private static String variable(String scope, String key) {
    return PREFIX + inVariable(scope) + "__" + inVariable(key);
  }

  private static String inVariable(String name) {
    return name.toUpperCase(Locale.ROOT).replaceAll("\\W", "_");
  }

  private static String checked(String name) {
    if (!NAME.matcher(name).matches()) {
      throw new IllegalArgumentException(
          "'"
              + name
              + "' can't name a scope or key. Use up to 128 letters, digits and - _ @ . with no dot first.");
    }
    return name.toLowerCase(Locale.ROOT);
  }
}
