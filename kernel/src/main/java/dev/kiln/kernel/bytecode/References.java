package dev.kiln.kernel.bytecode;

import static java.util.stream.Collectors.toSet;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.commons.ClassRemapper;
import org.objectweb.asm.commons.MethodRemapper;
import org.objectweb.asm.commons.Remapper;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** Which classes each snippet's code mentions. All names are internal names. */
public final class References {
  private final Map<String, Set<String>> mentioned = new HashMap<>();
  private final Map<String, Set<String>> keptByValues = new HashMap<>();

  /** The classes that running a snippet can reach through cell code. */
  public Set<String> reachableFrom(String wrapper) {
    return closure(mentioned, wrapper, name -> CellNames.wrapperOf(name).orElse(name));
  }

  /**
   * The definitions that an instance of a snippet's classes or lambdas can still call: wrappers of
   * methods and types, and variables as {@link #keyOf} names them. The snippet's own entry point
   * has run by then, so it doesn't count.
   */
  public Set<String> definitionsBehind(String wrapper) {
    return closure(keptByValues, wrapper, UnaryOperator.identity());
  }

  /** The same for all snippets together. */
  public Set<String> keptByAnyValue() {
    return keptByValues.values().stream().flatMap(Set::stream).collect(toSet());
  }

  public static String keyOf(VariableSlots.Slot slot) {
    return slot.holder() + "#" + slot.name();
  }

  void record(ClassNode type) {
    String wrapper = CellNames.wrapperOf(type.name).orElse(type.name);
    Set<String> all = mentioned.computeIfAbsent(wrapper, unused -> new HashSet<>());
    type.accept(new ClassRemapper(new ClassNode(), collector(all::add)));

    Set<String> kept = keptByValues.computeIfAbsent(wrapper, unused -> new HashSet<>());
    Remapper keep = collector(name -> CellNames.wrapperOf(name).ifPresent(kept::add));
    keep.mapType(type.superName);
    type.interfaces.forEach(keep::mapType);
    for (MethodNode method : type.methods) {
      for (AbstractInsnNode instruction : method.instructions) {
        if (instruction instanceof FieldInsnNode access && CellNames.isWrapper(access.owner)) {
          if (!method.name.equals(CellNames.ENTRY_POINT)) {
            kept.add(keyOf(new VariableSlots.Slot(access.owner, access.name)));
          }
        } else if (!method.name.equals(CellNames.ENTRY_POINT)
            || instruction instanceof InvokeDynamicInsnNode) {
          instruction.accept(new MethodRemapper(null, keep));
        }
      }
    }
  }

  private static Remapper collector(Consumer<String> found) {
    return new Remapper(Opcodes.ASM9) {
      @Override
      public String map(String name) {
        found.accept(name);
        return name;
      }
    };
  }

  private static Set<String> closure(
      Map<String, Set<String>> edges, String start, UnaryOperator<String> node) {
    Set<String> reached = new HashSet<>(Set.of(start));
    Deque<String> open = new ArrayDeque<>(reached);
    while (!open.isEmpty()) {
      for (String name : edges.getOrDefault(open.remove(), Set.of())) {
        if (reached.add(node.apply(name))) {
          open.add(node.apply(name));
        }
      }
    }
    return reached;
  }
}
