package dev.kiln.kernel.bytecode;

import static java.util.Objects.requireNonNull;

import dev.kiln.kernel.naming.CellNames;
import dev.kiln.kernel.runtime.ReloadedNames;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** Which of a project's classes use which, by internal name. */
final class ClassUses {
  /** The JDK's look-ups by name, each with its method in {@link ReloadedNames}. */
  private static final Map<String, String> LOOKUPS =
      Map.of(
          "java/lang/Class.forName", "ofClass",
          "java/lang/ClassLoader.loadClass", "ofClass",
          "java/lang/Class.getResource", "ofClassResource",
          "java/lang/Class.getResourceAsStream", "ofClassResource",
          "java/lang/ClassLoader.getResource", "ofResource",
          "java/lang/ClassLoader.getResourceAsStream", "ofResource");

  /** Those with more arguments, or other rules, which {@link ReloadedNames} makes itself. */
  private static final Pattern REPLACED =
      Pattern.compile(
          "java/lang/Class\\.forName\\(Ljava/lang/String;Z.*|java/util/ResourceBundle\\.getBundle\\(Ljava/lang/String;(Ljava/util/Locale;)?\\).*");

  private final Map<String, byte[]> classes;
  private final Map<String, Set<String>> users = new HashMap<>();
  private final Map<String, Set<String>> used = new HashMap<>();

  ClassUses(Map<String, byte[]> classes) {
    this.classes = classes;
    classes.forEach(
        (name, bytes) ->
            new Renamer(
                    other -> {
                      add(name, other);
                      return other;
                    })
                .apply(bytes, ClassReader.SKIP_DEBUG));
  }

  void add(String user, String other) {
    users.computeIfAbsent(other, unused -> new HashSet<>()).add(user);
    used.computeIfAbsent(user, unused -> new HashSet<>()).add(other);
  }

  /**
   * These classes, all that use them, and the neighbours that they could reach only from within
   * their package.
   */
  Set<String> toMoveWith(Stream<String> changed) {
    Set<String> moved = new HashSet<>();
    for (Deque<String> open = new ArrayDeque<>(changed.toList()); !open.isEmpty(); ) {
      String name = open.remove();
      if (classes.containsKey(name) && moved.add(name)) {
        open.addAll(users.getOrDefault(name, Set.of()));
        used.getOrDefault(name, Set.of()).stream()
            .filter(
                other ->
                    !moved.contains(other)
                        && (other.startsWith(name + "$")
                            || name.startsWith(other + "$")
                            || (CellNames.packageOf(other).equals(CellNames.packageOf(name))
                                && isTiedToPackage(other))))
            .forEach(open::add);
      }
    }
    return moved;
  }

  boolean looksUpByName(String name) {
    return ClassFiles.parse(requireNonNull(classes.get(name)), ClassReader.SKIP_DEBUG)
        .methods
        .stream()
        .anyMatch(method -> lookupsIn(method).findAny().isPresent());
  }

  static void redirectLookups(MethodNode method, int reload) {
    for (MethodInsnNode call : lookupsIn(method).toList()) {
      method.instructions.insertBefore(call, ClassFiles.code(code -> code.push(reload)));
      if (isReplaced(call)) {
        call.owner = Type.getInternalName(ReloadedNames.class);
        call.desc = call.desc.replace(")", "I)");
      } else {
        method.instructions.insertBefore(
            call,
            ClassFiles.code(
                code ->
                    ClassFiles.call(
                        code,
                        ReloadedNames.class,
                        requireNonNull(LOOKUPS.get(call.owner + "." + call.name)))));
      }
    }
  }

  private static boolean isReplaced(MethodInsnNode call) {
    return REPLACED.matcher(call.owner + "." + call.name + call.desc).matches();
  }

  private static Stream<MethodInsnNode> lookupsIn(MethodNode method) {
    return Arrays.stream(method.instructions.toArray())
        .filter(MethodInsnNode.class::isInstance)
        .map(MethodInsnNode.class::cast)
        .filter(
            call ->
                isReplaced(call)
                    || (LOOKUPS.containsKey(call.owner + "." + call.name)
                        && call.desc.startsWith("(Ljava/lang/String;)")));
  }

  /** Whether it has anything that only its package may use, or lives with its subtypes. */
  private boolean isTiedToPackage(String name) {
    if (!classes.containsKey(name)) {
      return false;
    }
    ClassNode type = ClassFiles.parse(classes.get(name), ClassReader.SKIP_CODE);
    int open = Opcodes.ACC_PUBLIC | Opcodes.ACC_PRIVATE | Opcodes.ACC_SYNTHETIC;
    return !ClassFiles.has(type.access, Opcodes.ACC_PUBLIC)
        || type.permittedSubclasses != null
        || isTiedToPackage(type.superName)
        || type.fields.stream().anyMatch(field -> !ClassFiles.has(field.access, open))
        || type.methods.stream()
            .anyMatch(
                method ->
                    !ClassFiles.has(method.access, open)
                        && !method.name.equals(ClassFiles.INITIALIZER));
  }
}
