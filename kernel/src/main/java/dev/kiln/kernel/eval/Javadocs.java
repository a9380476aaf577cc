package dev.kiln.kernel.eval;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePath;
import com.sun.source.util.TreePathScanner;
import com.sun.source.util.Trees;
import dev.kiln.kernel.cell.Cell;
import dev.kiln.kernel.cell.Code;
import dev.kiln.kernel.definitions.Declarations;
import dev.kiln.kernel.definitions.Definition;
import dev.kiln.kernel.javac.internal.TaskPool;
import dev.kiln.kernel.loading.SharedClassLoader;
import dev.kiln.kernel.naming.CellNames;
import dev.kiln.kernel.source.GeneratedSource;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.JavaFileManager;
import javax.tools.ToolProvider;
import org.apache.commons.text.StringEscapeUtils;
import org.jspecify.annotations.Nullable;

/**
 * Describes methods and types with the comments and parameter names of their sources, where those
 * can be had.
 */
final class Javadocs {
  private static final Pattern COMMENT_BEFORE =
      Pattern.compile("(?s)/\\*\\*(?:(?!\\*/).){0,4000}+\\*/\\s*\\z");

  private record Documented(
      String type, String name, List<? extends VariableTree> parameters, String comment) {}

  private final SharedClassLoader libraries;
  private final Map<String, List<Documented>> bySource = new HashMap<>();

  Javadocs(SharedClassLoader libraries) {
    this.libraries = libraries;
  }

  String describe(NamesAtCursor.Candidate method, Declarations notebook) {
    List<String> types =
        method.parameters().stream().map(parameter -> erased(parameter.declaredType())).toList();
    Optional<Documented> found =
        documentedIn(method.owner(), notebook)
            .filter(
                each ->
                    each.name().equals(method.name())
                        && each.parameters().stream()
                            .map(parameter -> erased(parameter.getType().toString()))
                            .toList()
                            .equals(types))
            .findFirst();
    String signature =
        found
            .map(
                each ->
                    method.signature(
                        each.parameters().stream()
                            .map(parameter -> parameter.getName().toString())
                            .toList()))
            .orElseGet(method::signature);
    return CellNames.withoutPackages(CellNames.plain(signature))
        + found.map(each -> asText(each.comment())).orElse("");
  }

  String describeType(String name, Declarations notebook) {
    return CellNames.plain(name)
        + documentedIn(name, notebook)
            .filter(each -> each.name().isEmpty())
            .findFirst()
            .map(each -> asText(each.comment()))
            .orElse("");
  }

  private Stream<Documented> documentedIn(String type, Declarations notebook) {
    String topLevel = type.replaceFirst("(\\.[\\p{Lu}$][^.]*)\\..*", "$1");
    String simple = type.substring(type.lastIndexOf('.') + 1);
    return bySource
        .computeIfAbsent(
            topLevel, unused -> sourceOf(topLevel, notebook).map(Javadocs::parse).orElse(List.of()))
        .stream()
        .filter(each -> each.type().equals(simple));
  }

  private Optional<String> sourceOf(String topLevel, Declarations notebook) {
    List<Definition> own =
        notebook.usable().filter(each -> each.className().equals(topLevel)).toList();
    if (own.isEmpty()) {
      try {
        return libraries.sources().of(topLevel, libraries);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    String members =
        own.stream().map(each -> withComment(each.written().code())).collect(joining("\n"));
    return Optional.of(
        own.get(0).isType()
            ? members
            : "class " + topLevel.substring(topLevel.lastIndexOf('.') + 1) + " {" + members + "}");
  }

  private static String withComment(Code code) {
    return COMMENT_BEFORE
            .matcher(code.cell().text().substring(0, code.start()))
            .results()
            .map(MatchResult::group)
            .findFirst()
            .orElse("")
        + code.text();
  }

  private static List<Documented> parse(String text) {
    GeneratedSource source = new GeneratedSource("Documented", new Cell("", text).code()).add(text);
    List<Documented> found = new ArrayList<>();
    try (JavaFileManager files = TaskPool.openJdkFiles()) {
      JavacTask task =
          (JavacTask)
              ToolProvider.getSystemJavaCompiler()
                  .getTask(
                      Writer.nullWriter(),
                      files,
                      problem -> {},
                      List.of("-proc:none"),
                      null,
                      List.of(source));
      Trees trees = Trees.instance(task);
      new TreePathScanner<@Nullable Void, String>() {
        @Override
        public @Nullable Void visitClass(ClassTree type, String outer) {
          found.add(new Documented(type.getSimpleName().toString(), "", List.of(), comment()));
          return super.visitClass(type, type.getSimpleName().toString());
        }

        @Override
        public @Nullable Void visitMethod(MethodTree method, String type) {
          found.add(
              new Documented(type, method.getName().toString(), method.getParameters(), comment()));
          return null;
        }

        private String comment() {
          return requireNonNullElse(trees.getDocComment(getCurrentPath()), "");
        }
      }.scan(new TreePath(task.parse().iterator().next()), "");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return found;
  }

  private static String erased(String type) {
    return type.replaceAll("@[\\w.]+\\s*|<.*>|\\s", "")
        .replace("...", "[]")
        .replaceAll(".*\\.", "");
  }

  /** Without its markup, and indented under its signature. */
  private static String asText(String comment) {
    String escaped =
        Pattern.compile("\\{@\\w+\\s+#?((?:[^{}]|\\{[^{}]*})*+)}")
            .matcher(comment)
            .replaceAll(
                tag -> Matcher.quoteReplacement(StringEscapeUtils.escapeHtml4(tag.group(1))));
    String text =
        StringEscapeUtils.unescapeHtml4(
                escaped.replace("<li>", "- ").replaceAll("</?\\w[^<>]*>", ""))
            .stripIndent()
            .strip();
    return text.isEmpty()
        ? ""
        : "\n" + text.replaceAll("(?m)^ (?=\\S)", "").indent(4).stripTrailing();
  }
}
