package dev.kiln.packaging;

import static java.util.stream.Collectors.joining;

import dev.kiln.kernel.cell.Code;
import dev.kiln.kernel.naming.CellNames;
import dev.kiln.kernel.source.GeneratedSource;
import dev.kiln.kernel.source.SourceEdits;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/** One source file of a job, made of stretches of cells and of text around them. */
final class JobFile {
  private static final Pattern IMPORT =
      Pattern.compile("import (static )?([\\w$.]+)\\.([\\w$]+|\\*);");
  private static final Pattern QUALIFIED =
      Pattern.compile("(?<![\\w$.])((?:[a-z_][\\w$]*\\.)+)(\\p{Lu}[\\w$]*)");

  final String packageName;
  final String name;
  private final Set<String> imports =
      new TreeSet<>(
          Comparator.comparing((String line) -> !line.startsWith("import static"))
              .thenComparing(line -> line));
  private final Map<String, String> typesByName = new HashMap<>();
  private final Set<String> takenNames;
  private final List<Consumer<GeneratedSource>> body = new ArrayList<>();
  private final Code subject;

  /** {@code takenNames} are the words of all the notebook's code. */
  JobFile(String packageName, String name, Code subject, Set<String> takenNames) {
    this.packageName = packageName;
    this.name = name;
    this.subject = subject;
    this.takenNames = takenNames;
  }

  String path() {
    return packageName.replace('.', '/') + "/" + name + ".java";
  }

  /**
   * Takes the imports that the kernel gave some of its code.
   *
   * @param main the job's class, which has the notebook's variables and methods
   * @param clash is told a name that cells have imported from different packages
   */
  void importAsIn(GeneratedSource compiled, JobFile main, Consumer<String> clash) {
    for (MatchResult line :
        IMPORT
            .matcher(compiled.getCharContent(true).toString().lines().findFirst().orElse(""))
            .results()
            .toList()) {
      String container =
          line.group(2)
              .replaceFirst(
                  "^kiln\\$\\.\\$(Cell\\d+|Method\\$[\\w$]+)$", main.packageName + "." + main.name)
              .replace(CellNames.PACKAGE, main.packageName);
      boolean isStatic = line.group(1) != null;
      if (!isStatic
          && !line.group(3).equals("*")
          && !typesByName.computeIfAbsent(line.group(3), unused -> container).equals(container)) {
        clash.accept(line.group(3));
      }
      if (!container.equals(isStatic ? packageName + "." + name : packageName)) {
        imports.add(
            "import " + (isStatic ? "static " : "") + container + "." + line.group(3) + ";");
      }
    }
  }

  /** A type with simple names, for which it adds imports, where those mean nothing else here. */
  String shortened(String type) {
    return QUALIFIED
        .matcher(type)
        .replaceAll(
            found -> {
              String container = StringUtils.chop(found.group(1));
              String simple = found.group(2);
              boolean needsNoImport =
                  container.equals(packageName) || container.equals("java.lang");
              if (!takenNames.contains(simple) || needsNoImport) {
                typesByName.putIfAbsent(simple, container);
              }
              if (!container.equals(typesByName.get(simple))) {
                return Matcher.quoteReplacement(found.group());
              }
              if (!needsNoImport) {
                imports.add("import " + found.group() + ";");
              }
              return Matcher.quoteReplacement(simple);
            });
  }

  void add(String text) {
    body.add(source -> source.add(text));
  }

  /** Adds text whose errors belong to some code. */
  void addFor(Code code, String text) {
    body.add(source -> source.addFor(code, text));
  }

  /** Adds code, and indents all its lines but the first. */
  void add(Code code, SourceEdits edits, String indent) {
    body.add(
        source -> {
          int start = 0;
          for (String line : code.text().split("\n", -1)) {
            source
                .add(start == 0 ? "" : line.isEmpty() ? "\n" : "\n" + indent)
                .add(code.slice(start, start + line.length()), edits);
            start += line.length() + 1;
          }
        });
  }

  void keepStaticImportsOf(Set<String> names) {
    imports.removeIf(
        line ->
            line.startsWith("import static")
                && !line.endsWith("*;")
                && !names.contains(line.substring(line.lastIndexOf('.') + 1, line.length() - 1)));
  }

  String head() {
    return "package "
        + packageName
        + ";\n\n"
        + imports.stream().map(line -> line + "\n").collect(joining())
        + (imports.isEmpty() ? "" : "\n");
  }

  GeneratedSource source() {
    GeneratedSource source = new GeneratedSource(name, subject).add(head());
    body.forEach(part -> part.accept(source));
    return source;
  }
}
