package dev.kiln.kernel.imports;

import dev.kiln.kernel.source.JavaText;
import java.lang.module.ModuleDescriptor;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * An import declaration.
 *
 * @param container the package or class before the last dot
 * @param member what follows it: a name, or {@code *}
 */
public record Import(boolean isStatic, String container, String member) {
  private static final Pattern FORM =
      Pattern.compile("(?:import\\s+)?(static\\s+)?([^;]+)\\.([^;.]+);?");

  private static final Pattern MODULE = Pattern.compile("import\\s+module\\s+([\\w.]+)\\s*;?");

  /** Reads a declaration, with or without its keyword and semicolon. Empty if it has no dot. */
  public static Optional<Import> parse(String text) {
    Matcher parts = FORM.matcher(JavaText.masked(text).strip());
    return parts.matches()
        ? Optional.of(
            new Import(
                parts.group(1) != null,
                parts.group(2).replaceAll("\\s*\\.\\s*", ".").strip(),
                parts.group(3).strip()))
        : Optional.empty();
  }

  /**
   * What a declaration imports. That of a module, from Java 25 on, stands for all of its packages.
   */
  public static Stream<Import> allIn(String text) {
    Matcher module = MODULE.matcher(JavaText.masked(text).strip());
    return module.matches()
        ? packagesOf(module.group(1)).distinct().map(name -> new Import(false, name, "*"))
        : parse(text).stream();
  }

  private static Stream<String> packagesOf(String moduleName) {
    return ModuleLayer.boot().findModule(moduleName).map(Module::getDescriptor).stream()
        .flatMap(
            module ->
                Stream.concat(
                    module.exports().stream()
                        .filter(export -> !export.isQualified())
                        .map(ModuleDescriptor.Exports::source),
                    module.requires().stream()
                        .filter(
                            other ->
                                other
                                    .modifiers()
                                    .contains(ModuleDescriptor.Requires.Modifier.TRANSITIVE))
                        .flatMap(other -> packagesOf(other.name()))));
  }

  public boolean isWildcard() {
    return member.equals("*");
  }

  Import of(String name) {
    return new Import(isStatic, container, name);
  }

  @Override
  public String toString() {
    return "import " + (isStatic ? "static " : "") + container + "." + member + ";";
  }
}
