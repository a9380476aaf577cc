package dev.kiln.kernel.eval;

import static java.util.stream.Collectors.toSet;

import dev.kiln.kernel.cell.Code;
import dev.kiln.kernel.cell.Completions;
import dev.kiln.kernel.cell.Interruption;
import dev.kiln.kernel.cell.Readiness;
import dev.kiln.kernel.definitions.CellCompiler;
import dev.kiln.kernel.definitions.Declarations;
import dev.kiln.kernel.definitions.Definition;
import dev.kiln.kernel.definitions.Variable;
import dev.kiln.kernel.imports.Import;
import dev.kiln.kernel.imports.ImportCandidates;
import dev.kiln.kernel.libraries.ClassPath;
import dev.kiln.kernel.libraries.ScalaOverloads;
import dev.kiln.kernel.source.CompileFailure;
import dev.kiln.kernel.source.JavaText;
import dev.kiln.kernel.source.UnitParser;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.lang.model.element.ElementKind;

/** Completion, signatures and completeness for Java that is being typed. Runs none of it. */
public final class JavaAssistant {
  private static final int MAX_SIGNATURES = 30;
  private static final int MAX_IMPORTS = 20;

  /** With fewer letters, some library always has a type that fits better. */
  private static final int TELLING_PREFIX = 8;

  private static final Pattern TYPE_START = Pattern.compile("\\p{Lu}\\w{2,}");
  private static final Pattern BEFORE_IMPORTS = Pattern.compile("\\s*+(package\\s[^;]*+;\\s*+)?");
  private static final Pattern IMPORT =
      Pattern.compile("(?:^|[;}\\n])\\s*+import\\s++(static\\s++)?([\\w$.]*+)\\z");

  private final UnitParser parser;
  private final CellCompiler compiler;
  private final ClassPath classPath;
  private final Javadocs docs;
  private final List<CellCodePlugin> plugins;

  JavaAssistant(
      UnitParser parser,
      CellCompiler compiler,
      ClassPath classPath,
      Javadocs docs,
      List<CellCodePlugin> plugins) {
    this.docs = docs;
    this.parser = parser;
    this.compiler = compiler;
    this.classPath = classPath;
    this.plugins = plugins;
  }

  /** Completes code that ends at the cursor. */
  public Completions complete(Code typed) {
    String text = typed.text();
    String masked = JavaText.masked(text + "x");
    if (masked.endsWith("_")) {
      int literal = masked.lastIndexOf('"') + 1;
      return plugins.stream()
          .flatMap(
              plugin ->
                  plugin.completeLiteral(typed.slice(0, literal), typed.from(literal)).stream())
          .findFirst()
          .orElse(Completions.none(typed.end()));
    }
    if (masked.endsWith(" ")) {
      return Completions.none(typed.end());
    }
    String prefix = lastWord(text);
    List<String> matches =
        Interruption.shielded(
            () ->
                namesAfter(text, prefix)
                    .filter(name -> name.startsWith(prefix) && !name.contains("$"))
                    .filter(name -> plugins.stream().noneMatch(plugin -> plugin.hides(name)))
                    .distinct()
                    .sorted()
                    .toList());
    return withImports(typed, prefix, matches)
        .orElseGet(() -> new Completions(typed.end() - prefix.length(), matches));
  }

  /**
   * Offers types with their imports, if one fits better than any name that is ready. The protocol
   * has one stretch to replace, so it reaches from the place for an import to the cursor.
   */
  private Optional<Completions> withImports(Code typed, String prefix, List<String> ready) {
    String before = typed.text().substring(0, typed.text().length() - prefix.length());
    String masked = JavaText.masked(before);
    if (!TYPE_START.matcher(prefix).matches()
        || masked.stripTrailing().matches("(?s).*(\\.|::)")
        || IMPORT.matcher(masked).find()
        || (!ready.isEmpty() && prefix.length() < TELLING_PREFIX)) {
      return Optional.empty();
    }
    int start =
        masked.stripLeading().startsWith("package")
            ? BEFORE_IMPORTS.matcher(masked).results().findFirst().orElseThrow().end()
            : before.length() - before.stripLeading().length();
    int shortest = ready.stream().mapToInt(String::length).min().orElse(Integer.MAX_VALUE);
    List<String> importing =
        new ImportCandidates(classPath)
            .find(name -> name.startsWith(prefix) && name.length() < shortest, MAX_IMPORTS).stream()
                .map(
                    name ->
                        "import "
                            + name
                            + ";\n"
                            + before.substring(start)
                            + name.substring(name.lastIndexOf('.') + 1))
                .toList();
    List<String> all =
        Stream.concat(
                importing.stream(), ready.stream().map(name -> before.substring(start) + name))
            .toList();
    return importing.isEmpty()
        ? Optional.empty()
        : Optional.of(new Completions(typed.start() + start, all));
  }

  /** Describes the name at the cursor, or else the call that the cursor is in. */
  public Optional<String> inspect(Code typed, UnaryOperator<String> filter) {
    String cell = typed.cell().text();
    int end = typed.end();
    while (end < cell.length() && Character.isJavaIdentifierPart(cell.charAt(end))) {
      end++;
    }
    String text = cell.substring(typed.start(), end);
    String masked = JavaText.masked(text);
    String name = lastWord(masked);
    Variable variable = compiler.declarations().variables().get(name);
    if (variable != null && !masked.endsWith("." + name) && !cell.startsWith("(", end)) {
      return Optional.of(variable.describe(filter));
    }
    Stream<Integer> calls =
        JavaText.openBrackets(masked).stream().filter(open -> masked.charAt(open) == '(').limit(1);
    return Stream.concat(Stream.of(text.length()), calls)
        .map(nameEnd -> masked.substring(0, nameEnd).replaceFirst("\\s*(<>)?\\s*$", "").length())
        .filter(nameEnd -> lastWord(masked.substring(0, nameEnd)).matches("[^_\\d].*"))
        .map(nameEnd -> Interruption.shielded(() -> signatures(text.substring(0, nameEnd))))
        .filter(found -> !found.isEmpty())
        .findFirst();
  }

  public Readiness readiness(Code code) {
    try {
      Interruption.shielded(() -> parser.parse(code));
      return Readiness.COMPLETE;
    } catch (CompileFailure failure) {
      String masked = JavaText.masked(code.text()).stripTrailing();
      boolean isOpen =
          !JavaText.openBrackets(masked).isEmpty()
              || masked.contains("/*")
              || JavaText.masked(code.text() + "\nx").endsWith("_");
      return isOpen || failure.firstOffset() >= code.start() + masked.length() - 1
          ? Readiness.INCOMPLETE
          : Readiness.INVALID;
    }
  }

  private Stream<String> namesAfter(String text, String prefix) {
    Matcher inImport = IMPORT.matcher(JavaText.masked(text));
    if (inImport.find()) {
      String container =
          inImport.group(2).substring(0, Math.max(0, inImport.group(2).lastIndexOf('.')));
      return Stream.concat(
          inPackage(container, prefix),
          inImport.group(1) == null
              ? Stream.empty()
              : compiler.libraries().staticMembersOf(container).stream());
    }
    NamesAtCursor names = new NamesAtCursor(text, prefix, parser, compiler);
    Set<String> withArguments =
        names.candidates().stream()
            .filter(NamesAtCursor.Candidate::takesArguments)
            .map(NamesAtCursor.Candidate::name)
            .collect(toSet());
    Stream<String> members =
        names.candidates().stream()
            .map(
                each ->
                    each.name()
                        + (each.kind() != ElementKind.METHOD
                            ? ""
                            : withArguments.contains(each.name()) ? "(" : "()"));
    if (!names.isQualified()) {
      return Stream.concat(members, unqualifiedNames(prefix));
    }
    return Stream.concat(
        members,
        names.followsArray()
            ? Stream.of("length")
            : names.packageName().isEmpty()
                ? Stream.empty()
                : inPackage(names.packageName(), prefix));
  }

  /** Variables and types. */
  private Stream<String> unqualifiedNames(String prefix) {
    Declarations declared = compiler.declarations();
    Stream<String> imported =
        Stream.concat(declared.imports().all(), Stream.of(new Import(false, "java.lang", "*")))
            .filter(each -> !each.isStatic())
            .flatMap(
                each ->
                    each.isWildcard()
                        ? typesIn(each.container(), prefix)
                        : Stream.of(each.member()));
    return Stream.of(
            declared.variables().keySet().stream(),
            declared.usable().filter(Definition::isType).map(Definition::name),
            imported)
        .flatMap(names -> names);
  }

  /** A package's types, and the next parts of the packages below it. */
  private Stream<String> inPackage(String packageName, String prefix) {
    String start = packageName.isEmpty() ? "" : packageName + ".";
    Stream<String> ofNotebook =
        compiler
            .declarations()
            .usable()
            .filter(Definition::isType)
            .map(Definition::className)
            .filter(name -> name.startsWith(start));
    Stream<String> packages =
        classPath.packagesStartingWith(start + prefix).stream().map(name -> name + ".");
    return Stream.concat(
        Stream.concat(ofNotebook, packages)
            .map(name -> name.substring(start.length()).replaceFirst("\\..*", "."))
            .filter(name -> javax.lang.model.SourceVersion.isName(name.replace(".", ""))),
        packageName.isEmpty() ? Stream.empty() : typesIn(packageName, prefix));
  }

  private Stream<String> typesIn(String packageName, String prefix) {
    return classPath.classNamesIn(packageName).stream()
        .filter(
            name ->
                name.startsWith(prefix)
                    && !name.contains("$")
                    && compiler.libraries().hasPublicType(packageName, name));
  }

  private String signatures(String upToName) {
    String name = lastWord(upToName);
    NamesAtCursor names = new NamesAtCursor(upToName, name, parser, compiler);
    List<String> descriptions =
        names.candidates().stream()
            .filter(
                each ->
                    each.kind() == ElementKind.CONSTRUCTOR
                        || (each.kind() == ElementKind.METHOD && each.name().equals(name)))
            .filter(each -> !ScalaOverloads.isMarked(each.signature()))
            .map(each -> docs.describe(each, compiler.declarations()))
            .filter(description -> !description.lines().findFirst().orElse("").contains("$"))
            .distinct()
            .limit(MAX_SIGNATURES)
            .toList();
    return descriptions.isEmpty()
        ? names.typeName().map(type -> docs.describeType(type, compiler.declarations())).orElse("")
        : String.join("\n", descriptions);
  }

  private static String lastWord(String text) {
    int start = text.length();
    while (start > 0 && Character.isJavaIdentifierPart(text.charAt(start - 1))) {
      start--;
    }
    return text.substring(start);
  }
}
