package dev.kiln.packaging;

import static java.util.Objects.requireNonNull;

import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.IdentifierTree;
import com.sun.source.tree.MemberReferenceTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.NewClassTree;
import com.sun.source.tree.ParenthesizedTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.TypeCastTree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.TreePath;
import com.sun.source.util.TreePathScanner;
import com.sun.source.util.Trees;
import dev.kiln.kernel.compile.Compilation;
import dev.kiln.kernel.source.GeneratedSource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.lang.model.element.Element;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.util.Elements;
import javax.lang.model.util.Types;
import org.jspecify.annotations.Nullable;

/** A job's source with javac's types, and the changes that are to be made to its text. */
final class Program {
  final Trees trees;
  final Types types;
  final Elements elements;

  /** Every node of every file, parents first. */
  final List<TreePath> nodes = new ArrayList<>();

  private record Edit(int start, int end, String text) {}

  private record Text(JobFile file, GeneratedSource source, int bodyStart, List<Edit> edits) {}

  private final Map<CompilationUnitTree, Text> texts = new LinkedHashMap<>();
  private final Refusals refusals;

  Program(Compilation compilation, List<JobFile> files, Refusals refusals) {
    this.refusals = refusals;
    trees = Trees.instance(compilation.task());
    types = compilation.task().getTypes();
    elements = compilation.task().getElements();
    List<CompilationUnitTree> units = compilation.analyze();
    for (int i = 0; i < files.size(); i++) {
      texts.put(
          units.get(i),
          new Text(
              files.get(i),
              compilation.sources().get(i),
              files.get(i).head().length(),
              new ArrayList<>()));
      nodes.addAll(within(new TreePath(units.get(i))));
    }
  }

  /** A node and all below it, less those that javac or Lombok made up. */
  List<TreePath> within(TreePath root) {
    List<TreePath> found = new ArrayList<>(List.of(root));
    // One tree may stand in two places, as the supertype of an anonymous class does.
    Set<Tree> seen = new HashSet<>();
    new TreePathScanner<@Nullable Void, @Nullable Void>() {
      @Override
      public @Nullable Void scan(@Nullable Tree tree, @Nullable Void unused) {
        if (tree != null
            && seen.add(tree)
            && trees.getSourcePositions().getEndPosition(root.getCompilationUnit(), tree) >= 0) {
          found.add(new TreePath(getCurrentPath(), tree));
        }
        return super.scan(tree, null);
      }
    }.scan(root, null);
    return found;
  }

  /** The class that has a member. */
  static Element ownerOf(Element member) {
    return requireNonNull(member.getEnclosingElement());
  }

  static Stream<TreePath> ancestorsOf(TreePath node) {
    return Stream.iterate(node.getParentPath(), Objects::nonNull, TreePath::getParentPath);
  }

  boolean isA(@Nullable TypeMirror type, String className) {
    return type != null
        && types.isAssignable(
            types.erasure(type), types.erasure(elements.getTypeElement(className).asType()));
  }

  /** The method that a node is an argument of, perhaps behind a cast. */
  Optional<ExecutableElement> calledWith(TreePath argument) {
    return ancestorsOf(argument)
        .dropWhile(
            path ->
                path.getLeaf() instanceof TypeCastTree
                    || path.getLeaf() instanceof ParenthesizedTree)
        .limit(1)
        .filter(path -> path.getLeaf() instanceof MethodInvocationTree)
        .map(trees::getElement)
        .filter(ExecutableElement.class::isInstance)
        .map(ExecutableElement.class::cast)
        .findFirst();
  }

  /** A qualified name or a type, as it can be written at a node. */
  String shortened(TreePath node, String type) {
    return textOf(node).file().shortened(type);
  }

  int startOf(TreePath node) {
    return (int)
        trees.getSourcePositions().getStartPosition(node.getCompilationUnit(), node.getLeaf());
  }

  int endOf(TreePath node) {
    return (int)
        trees.getSourcePositions().getEndPosition(node.getCompilationUnit(), node.getLeaf());
  }

  int lengthOfModifiers(TreePath variable) {
    return Math.max(
        0,
        endOf(new TreePath(variable, ((VariableTree) variable.getLeaf()).getModifiers()))
            - startOf(variable));
  }

  /** The text of a node's whole file. */
  String fileOf(TreePath node) {
    return textOf(node).source().getCharContent(true).toString();
  }

  void insert(TreePath near, int offset, String text) {
    textOf(near).edits().add(new Edit(offset, offset, text));
  }

  void replace(TreePath node, String text) {
    textOf(node).edits().add(new Edit(startOf(node), endOf(node), text));
  }

  void remove(TreePath near, int start, int end) {
    textOf(near).edits().add(new Edit(start, end, ""));
  }

  void refuse(TreePath node, String reason) {
    refusals.add(textOf(node).source().placeOf(startOf(node)), reason);
  }

  /** The finished files, by their paths. */
  Map<String, String> sources() {
    Map<String, String> sources = new LinkedHashMap<>();
    for (Text text : texts.values()) {
      String whole = text.source().getCharContent(true).toString();
      StringBuilder body = new StringBuilder();
      int done = text.bodyStart();
      for (Edit edit :
          text.edits().stream()
              .sorted(Comparator.comparingInt(Edit::start).thenComparingInt(Edit::end))
              .toList()) {
        body.append(whole, done, edit.start()).append(edit.text());
        done = edit.end();
      }
      body.append(whole, done, whole.length());
      text.file().keepStaticImportsOf(staticNamesIn(text));
      sources.put(text.file().path(), text.file().head() + body);
    }
    return sources;
  }

  /**
   * The kernel imports a function for any word that could mean it, such as a variable {@code
   * count}.
   */
  private Set<String> staticNamesIn(Text text) {
    return nodes.stream()
        .filter(node -> node.getLeaf() instanceof IdentifierTree && textOf(node).equals(text))
        .map(trees::getElement)
        .filter(used -> used != null && used.getModifiers().contains(Modifier.STATIC))
        .filter(used -> !ownerOf(used).getSimpleName().contentEquals(text.file().name))
        .map(used -> used.getSimpleName().toString())
        .collect(Collectors.toSet());
  }

  private Text textOf(TreePath node) {
    return requireNonNull(texts.get(node.getCompilationUnit()));
  }

  @Nullable Element usedAt(TreePath node) {
    Tree tree = node.getLeaf();
    return tree instanceof IdentifierTree
            || tree instanceof MemberSelectTree
            || tree instanceof MemberReferenceTree
            || tree instanceof NewClassTree
        ? trees.getElement(node)
        : null;
  }
}
