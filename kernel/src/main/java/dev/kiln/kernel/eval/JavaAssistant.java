package dev.kiln.kernel.eval;

import static java.util.stream.Collectors.joining;

import dev.kiln.kernel.bytecode.CellNames;
import dev.kiln.kernel.cell.Cell;
import dev.kiln.kernel.cell.Code;
import dev.kiln.kernel.cell.Completions;
import dev.kiln.kernel.cell.Interruption;
import dev.kiln.kernel.cell.Readiness;
import dev.kiln.kernel.source.CellSplitter;
import dev.kiln.kernel.source.JavaText;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import jdk.jshell.SourceCodeAnalysis;
import jdk.jshell.SourceCodeAnalysis.Completeness;
import jdk.jshell.SourceCodeAnalysis.Documentation;
import jdk.jshell.SourceCodeAnalysis.Suggestion;

/** Completion, signatures and completeness for Java that is being typed. Runs none of it. */
public final class JavaAssistant {
  private static final int MAX_SIGNATURES = 30;
  private static final Pattern PACKAGE = Pattern.compile("\\b(?:[a-z]\\w*\\.){2,}(?=[A-Z])");
  private static final Pattern NOT_A_STATEMENT =
      Pattern.compile(
          "(import|public|private|static|sealed|abstract)\\b|[\\w<>\\[\\], ?.]+\\s\\w+\\s*\\([^=]*\\{");

  private final SourceCodeAnalysis analysis;
  private final Map<String, Variable> variables;
  private final NavigableSet<String> packages;
  private final List<CellCodePlugin> plugins;

  JavaAssistant(
      SourceCodeAnalysis analysis,
      Map<String, Variable> variables,
      NavigableSet<String> packages,
      List<CellCodePlugin> plugins) {
    this.packages = packages;
    this.analysis = analysis;
    this.variables = variables;
    this.plugins = plugins;
  }

  /** Completes code that ends at the cursor. */
  public Completions complete(Code typed) {
    String masked = JavaText.masked(typed.text() + "x");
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
    String context = contextOf(typed);
    int[] anchor = {context.length()};
    Stream<String> suggested =
        Interruption.shielded(
                () -> analysis.completionSuggestions(context, context.length(), anchor))
            .stream()
            .sorted(Comparator.comparing(suggestion -> !suggestion.matchesType()))
            .map(Suggestion::continuation);
    List<String> matches =
        Stream.concat(suggested, packagesAt(context))
            .filter(name -> !name.contains("$") && !name.startsWith("REPL"))
            .filter(name -> plugins.stream().noneMatch(plugin -> plugin.hides(name)))
            .distinct()
            .toList();
    return matches.isEmpty()
        ? Completions.none(typed.end())
        : new Completions(typed.end() - (context.length() - anchor[0]), matches);
  }

  /** Describes the name at the cursor, or else the call that the cursor is in. */
  public Optional<String> inspect(Code typed, UnaryOperator<String> filter) {
    String cell = typed.cell().text();
    int end = typed.end();
    while (end < cell.length() && Character.isJavaIdentifierPart(cell.charAt(end))) {
      end++;
    }
    String context = contextOf(new Code(typed.cell(), typed.start(), end));
    Matcher name =
        Pattern.compile("(?<![.\\p{javaJavaIdentifierPart}])\\p{javaJavaIdentifierPart}++\\z")
            .matcher(JavaText.masked(context));
    Variable variable = name.find() ? variables.get(name.group()) : null;
    if (variable != null && !cell.startsWith("(", end)) {
      return Optional.of(variable.describe(filter));
    }
    return Stream.of(context + "(", context, context.substring(0, openCall(context) + 1))
        .map(this::signatures)
        .filter(text -> !text.isEmpty())
        .findFirst();
  }

  public Readiness readiness(Code code) {
    List<CellSplitter.Piece> pieces = CellSplitter.split(code, analysis);
    Completeness last =
        pieces.isEmpty() ? Completeness.EMPTY : pieces.get(pieces.size() - 1).completeness();
    return switch (last) {
      case COMPLETE, COMPLETE_WITH_SEMI, EMPTY -> Readiness.COMPLETE;
      case CONSIDERED_INCOMPLETE, DEFINITELY_INCOMPLETE -> Readiness.INCOMPLETE;
      case UNKNOWN -> Readiness.INVALID;
    };
  }

  /** The next parts of packages' names, in an import or after a dot. */
  private Stream<String> packagesAt(String context) {
    int start = context.length();
    while (start > 0
        && (context.charAt(start - 1) == '.'
            || Character.isJavaIdentifierPart(context.charAt(start - 1)))) {
      start--;
    }
    String typed = context.substring(start);
    int part = typed.lastIndexOf('.') + 1;
    return part == 0 && !context.startsWith("import ")
        ? Stream.empty()
        : packages.tailSet(typed).stream()
            .takeWhile(name -> name.startsWith(typed))
            .map(name -> name.substring(part).split("\\.", 2)[0])
            .filter(javax.lang.model.SourceVersion::isName)
            .map(name -> name + ".");
  }

  private String signatures(String code) {
    return Interruption.shielded(() -> analysis.documentation(code, code.length(), false)).stream()
        .map(Documentation::signature)
        .map(signature -> PACKAGE.matcher(CellNames.plain(signature)).replaceAll(""))
        .filter(signature -> !signature.contains("$"))
        .distinct()
        .limit(MAX_SIGNATURES)
        .collect(joining("\n"));
  }

  /** The piece being typed, after the cell's earlier statements, whose variables it may use. */
  private String contextOf(Code typed) {
    // The mark keeps a piece open at the cursor, even after a semicolon.
    Code marked = new Cell("", typed.text() + "x").code();
    List<String> pieces =
        CellSplitter.split(marked, analysis).stream().map(piece -> piece.code().text()).toList();
    if (pieces.isEmpty()) {
      return "";
    }
    String last = pieces.get(pieces.size() - 1);
    String current = last.substring(0, last.length() - 1);
    String earlier =
        pieces.stream()
            .limit(pieces.size() - 1L)
            .filter(piece -> !NOT_A_STATEMENT.matcher(piece).lookingAt())
            .collect(joining("\n"));
    return earlier.isEmpty() || NOT_A_STATEMENT.matcher(current).lookingAt()
        ? current
        : "{" + earlier + "\n" + current;
  }

  /** The position of the innermost parenthesis that is still open, or -1. */
  private static int openCall(String code) {
    String masked = JavaText.masked(code);
    int depth = 0;
    for (int i = masked.length() - 1; i >= 0; i--) {
      depth += masked.charAt(i) == ')' ? 1 : masked.charAt(i) == '(' ? -1 : 0;
      if (depth < 0) {
        return i;
      }
    }
    return -1;
  }
}
