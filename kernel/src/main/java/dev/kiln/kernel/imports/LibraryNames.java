package dev.kiln.kernel.imports;

import dev.kiln.kernel.libraries.ClassPath;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;

/** What wildcard imports of the JDK and the libraries offer. It remembers what it has found. */
public final class LibraryNames {
  static final String FIELD = "field";
  static final String TYPE = "type";

  private final ClassPath classPath;
  private final Map<String, Boolean> publicByName = new HashMap<>();
  private final Map<String, Map<String, Set<String>>> staticsByClass = new HashMap<>();

  public LibraryNames(ClassPath classPath) {
    this.classPath = classPath;
  }

  /** To be called when libraries have been added. */
  public void forget() {
    publicByName.clear();
    staticsByClass.clear();
  }

  public boolean hasPublicType(String packageName, String name) {
    return publicByName.computeIfAbsent(
        packageName + "." + name,
        qualified ->
            classPath
                .outline(qualified)
                .filter(type -> isPublic(type.access) && type.name.endsWith("/" + name))
                .isPresent());
  }

  /** The names of a class's public static members. Empty if the class is unknown. */
  public Set<String> staticMembersOf(String canonicalName) {
    return staticsOf(canonicalName).keySet();
  }

  /**
   * What a class has under a static name: {@link #FIELD}, {@link #TYPE}, and each method's
   * parameters.
   */
  Set<String> formsOf(Import member) {
    return staticsOf(member.container()).getOrDefault(member.member(), Set.of());
  }

  private Map<String, Set<String>> staticsOf(String canonicalName) {
    return staticsByClass.computeIfAbsent(
        canonicalName,
        name -> {
          Map<String, Set<String>> members = new HashMap<>();
          find(name)
              .ifPresent(
                  type ->
                      collect(
                          type,
                          (member, form) ->
                              members
                                  .computeIfAbsent(member, unused -> new HashSet<>())
                                  .add(form)));
          return members;
        });
  }

  /** A dot may stand before a nested class. */
  private Optional<ClassNode> find(String name) {
    int dot = name.lastIndexOf('.');
    return classPath
        .outline(name)
        .or(
            () ->
                dot < 0
                    ? Optional.empty()
                    : find(name.substring(0, dot) + "$" + name.substring(dot + 1)));
  }

  private void collect(ClassNode type, BiConsumer<String, String> members) {
    type.methods.stream()
        .filter(method -> isPublicStatic(method.access))
        .forEach(
            method ->
                members.accept(method.name, method.desc.substring(0, method.desc.indexOf(')'))));
    type.fields.stream()
        .filter(field -> isPublicStatic(field.access))
        .forEach(field -> members.accept(field.name, FIELD));
    type.innerClasses.stream()
        .filter(inner -> type.name.equals(inner.outerName) && isPublicStatic(inner.access))
        .forEach(inner -> members.accept(inner.innerName, TYPE));
    Stream.ofNullable(type.superName)
        .flatMap(parent -> classPath.outline(parent.replace('/', '.')).stream())
        .forEach(parent -> collect(parent, members));
  }

  private static boolean isPublic(int access) {
    return (access & Opcodes.ACC_PUBLIC) != 0;
  }

  private static boolean isPublicStatic(int access) {
    return isPublic(access)
        && (access & (Opcodes.ACC_STATIC | Opcodes.ACC_SYNTHETIC)) == Opcodes.ACC_STATIC;
  }
}
