package dev.kiln.kernel.eval;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.IdentifierTree;
import com.sun.source.tree.MemberReferenceTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.tree.NewClassTree;
import com.sun.source.tree.Scope;
import com.sun.source.tree.Tree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePath;
import com.sun.source.util.TreePathScanner;
import com.sun.source.util.Trees;
import dev.kiln.kernel.cell.Cell;
import dev.kiln.kernel.cell.Code;
import dev.kiln.kernel.cell.Location;
import dev.kiln.kernel.compile.Compilation;
import dev.kiln.kernel.definitions.CellCompiler;
import dev.kiln.kernel.definitions.Declarations;
import dev.kiln.kernel.definitions.Definition;
import dev.kiln.kernel.imports.Import;
import dev.kiln.kernel.source.GeneratedSource;
import dev.kiln.kernel.source.JavaText;
import dev.kiln.kernel.source.Unit;
import dev.kiln.kernel.source.UnitParser;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.PackageElement;
import javax.lang.model.element.TypeElement;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.ExecutableType;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.type.TypeVariable;
import javax.lang.model.util.ElementFilter;
import org.jspecify.annotations.Nullable;

/** What the name that ends at the cursor could be, by javac's analysis of the cell so far. */
final class NamesAtCursor {
  /** What may be missing between the name and the end of its statement. */
  private static final List<String> ENDINGS = List.of("", "()", ";", " : null", "> x");

  private static final Pattern BEFORE_BLOCK = Pattern.compile("\\b(try|do)\\s*$");

  /**
   * A member, a local variable or a constructor.
   *
   * @param owner for a method or constructor, the qualified name of its class
   * @param head what stands before its parameters
   */
  record Candidate(
      String name, ElementKind kind, String owner, String head, List<Parameter> parameters) {
    /** Its type is as the code at the cursor sees it, and as it was declared. */
    record Parameter(String type, String declaredType, String name) {}

    static Candidate of(Element element, TypeMirror type) {
      String name = element.getSimpleName().toString();
      if (!(element instanceof ExecutableElement method && type instanceof ExecutableType seen)) {
        return new Candidate(name, element.getKind(), "", "", List.of());
      }
      List<Parameter> parameters =
          IntStream.range(0, method.getParameters().size())
              .mapToObj(
                  i ->
                      new Parameter(
                          seen.getParameterTypes().get(i).toString(),
                          method.getParameters().get(i).asType().toString(),
                          method.getParameters().get(i).getSimpleName().toString()))
              .toList();
      Element owner = requireNonNull(method.getEnclosingElement());
      return new Candidate(
          name,
          method.getKind(),
          owner.toString(),
          method.getKind() == ElementKind.CONSTRUCTOR
              ? owner.getSimpleName().toString()
              : seen.getReturnType() + " " + owner.getSimpleName() + "." + name,
          parameters);
    }

    boolean takesArguments() {
      return !parameters.isEmpty();
    }

    String signature() {
      return signature(parameters.stream().map(Parameter::name).toList());
    }

    String signature(List<String> names) {
      return head
          + IntStream.range(0, names.size())
              .mapToObj(i -> parameters.get(i).type() + " " + names.get(i))
              .collect(joining(", ", "(", ")"));
    }
  }

  private final CellCompiler compiler;
  private final String prefix;
  private final List<Candidate> candidates = new ArrayList<>();
  private String packageName = "";
  private final boolean isQualified;
  private boolean isArray;
  private @Nullable String typeName;

  /** {@code prefix} is the part of the name that ends {@code typed}. */
  NamesAtCursor(String typed, String prefix, UnitParser parser, CellCompiler compiler) {
    this.compiler = compiler;
    this.prefix = prefix;
    String named =
        prefix.isEmpty() || javax.lang.model.SourceVersion.isKeyword(prefix) ? typed + "x" : typed;
    isQualified =
        JavaText.masked(typed)
            .substring(0, typed.length() - prefix.length())
            .stripTrailing()
            .matches("(?s).*(\\.|::)");
    for (String ending : ENDINGS) {
      Code code = new Cell("", named + ending + closersOf(named)).code();
      List<Unit> units = parser.parseLeniently(code);
      if (!units.isEmpty() && units.get(units.size() - 1).code().end() >= named.length()) {
        compiler.analyze(
            code, units, compilation -> analyze(compilation, code.at(named.length() - 1)));
        return;
      }
    }
  }

  List<Candidate> candidates() {
    return candidates;
  }

  /** The qualified name of the type that the name is. */
  Optional<String> typeName() {
    return Optional.ofNullable(typeName);
  }

  boolean followsArray() {
    return isArray;
  }

  boolean isQualified() {
    return isQualified;
  }

  /** The package that the name follows, or the empty string. */
  String packageName() {
    return packageName;
  }

  private static String closersOf(String typed) {
    String masked = JavaText.masked(typed);
    StringBuilder closers = new StringBuilder();
    for (int open : JavaText.openBrackets(masked)) {
      if (masked.charAt(open) != '{') {
        closers.append(masked.charAt(open) == '(' ? ')' : ']');
      } else {
        Matcher keyword = BEFORE_BLOCK.matcher(masked).region(Math.max(0, open - 20), open);
        closers
            .append(";}")
            .append(
                !keyword.find()
                    ? ""
                    : keyword.group(1).equals("try") ? " finally {}" : " while (true);");
      }
    }
    return closers.toString();
  }

  private void analyze(Compilation compilation, Location lastLetter) {
    List<CompilationUnitTree> files = compilation.analyze();
    Trees trees = Trees.instance(compilation.task());
    List<TreePath> found = new ArrayList<>();
    for (int i = 0; i < files.size(); i++) {
      GeneratedSource source = compilation.sources().get(i);
      CompilationUnitTree file = files.get(i);
      new TreePathScanner<@Nullable Void, @Nullable Void>() {
        @Override
        public @Nullable Void scan(@Nullable Tree tree, @Nullable Void unused) {
          boolean isName =
              tree instanceof IdentifierTree
                  || tree instanceof MemberSelectTree
                  || tree instanceof MemberReferenceTree;
          if (isName
              && source
                  .placeOf(trees.getSourcePositions().getEndPosition(file, tree) - 1)
                  .equals(lastLetter)) {
            found.add(new TreePath(getCurrentPath(), tree));
          }
          return super.scan(tree, null);
        }
      }.scan(new TreePath(file), null);
    }
    if (!found.isEmpty()) {
      collect(found.get(found.size() - 1), compilation.task());
    }
  }

  private void collect(TreePath name, JavacTask task) {
    Trees trees = Trees.instance(task);
    Scope scope = trees.getScope(name);
    if (trees.getElement(name) instanceof TypeElement type
        && type.asType().getKind() == TypeKind.DECLARED) {
      typeName = type.getQualifiedName().toString();
    }
    if (trees.getElement(name) instanceof TypeElement type
        && name.getParentPath().getLeaf() instanceof NewClassTree) {
      ElementFilter.constructorsIn(type.getEnclosedElements()).stream()
          .filter(each -> trees.isAccessible(scope, each, (DeclaredType) type.asType()))
          .forEach(each -> candidates.add(Candidate.of(each, each.asType())));
    }
    if (name.getLeaf() instanceof IdentifierTree) {
      collectInScope(scope, task);
      return;
    }
    boolean isReference = name.getLeaf() instanceof MemberReferenceTree;
    TreePath qualifier =
        new TreePath(
            name,
            isReference
                ? ((MemberReferenceTree) name.getLeaf()).getQualifierExpression()
                : ((MemberSelectTree) name.getLeaf()).getExpression());
    Element named = trees.getElement(qualifier);
    TypeMirror type = trees.getTypeMirror(qualifier);
    while (type instanceof TypeVariable variable) {
      type = variable.getUpperBound();
    }
    if (named instanceof PackageElement || type == null || type.getKind() == TypeKind.ERROR) {
      packageName = qualifier.getLeaf().toString();
    } else if (type.getKind() == TypeKind.DECLARED || type.getKind() == TypeKind.ARRAY) {
      DeclaredType owner =
          type instanceof DeclaredType declared
              ? declared
              : (DeclaredType) task.getElements().getTypeElement("java.lang.Object").asType();
      membersOf((TypeElement) owner.asElement(), task)
          .filter(member -> isReference || isStatic(member) == (named instanceof TypeElement))
          .filter(member -> trees.isAccessible(scope, member, owner))
          .forEach(
              member ->
                  candidates.add(Candidate.of(member, task.getTypes().asMemberOf(owner, member))));
      isArray = type.getKind() == TypeKind.ARRAY;
    }
  }

  private void collectInScope(Scope innermost, JavacTask task) {
    List<Element> visible = new ArrayList<>();
    for (Scope scope = innermost;
        scope != null && scope.getEnclosingClass() != null;
        scope = scope.getEnclosingScope()) {
      scope.getLocalElements().forEach(visible::add);
      membersOf(scope.getEnclosingClass(), task)
          .filter(
              member -> !String.valueOf(member.getEnclosingElement()).equals("java.lang.Object"))
          .forEach(visible::add);
    }
    Declarations declared = compiler.declarations();
    Stream<String> ofNotebook =
        declared
            .usable()
            .filter(definition -> !definition.isType() && definition.name().startsWith(prefix))
            .map(Definition::className);
    Stream<String> imported =
        declared
            .imports()
            .all()
            .filter(
                each ->
                    each.isStatic()
                        && (each.isWildcard()
                            ? compiler.libraries().staticMembersOf(each.container()).stream()
                                .anyMatch(name -> name.startsWith(prefix))
                            : each.member().startsWith(prefix)))
            .map(Import::container);
    Stream.concat(ofNotebook, imported)
        .distinct()
        .map(task.getElements()::getTypeElement)
        .filter(Objects::nonNull)
        .flatMap(type -> membersOf(type, task))
        .filter(member -> isStatic(member) && member.getModifiers().contains(Modifier.PUBLIC))
        .forEach(visible::add);
    visible.stream()
        .filter(element -> element.getSimpleName().toString().startsWith(prefix))
        .distinct()
        .forEach(element -> candidates.add(Candidate.of(element, element.asType())));
  }

  private Stream<? extends Element> membersOf(TypeElement type, JavacTask task) {
    return task.getElements().getAllMembers(type).stream()
        .filter(
            member ->
                member.getKind() != ElementKind.CONSTRUCTOR
                    && member.getSimpleName().toString().startsWith(prefix));
  }

  private static boolean isStatic(Element member) {
    return member.getModifiers().contains(Modifier.STATIC);
  }
}
