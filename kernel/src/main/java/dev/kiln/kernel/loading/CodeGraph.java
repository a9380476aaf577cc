package dev.kiln.kernel.loading;

import dev.kiln.kernel.naming.CellNames;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.commons.MethodRemapper;
import org.objectweb.asm.commons.Remapper;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * What each part of a notebook's code can lead to. A part is a static method, such as a lambda's
 * body or a statement, or else all the instance methods of a class. Names are internal names.
 * Thread-safe.
 */
public final class CodeGraph {
  private static final String INITIALIZER = "<clinit>";

  /** A class's static methods with one name, or with the empty name its instance methods. */
  public record Part(String owner, String method) {
    /** The part that a lambda's body, or a method reference's target, is in. */
    public static Part of(Handle method) {
      return new Part(
          method.getOwner(), method.getTag() == Opcodes.H_INVOKESTATIC ? method.getName() : "");
    }

    public static Part instancesOf(String owner) {
      return new Part(owner, "");
    }

    public static Part initializerOf(String owner) {
      return new Part(owner, INITIALIZER);
    }

    public boolean isInitializer() {
      return method.equals(INITIALIZER);
    }
  }

  /**
   * All that some code can lead to: parts of cell code, the variables that they use, and every
   * class that they name.
   */
  public record Reach(Set<Part> parts, Set<Slot> variables, Set<String> classes) {
    static Reach empty() {
      return new Reach(new HashSet<>(), new HashSet<>(), new HashSet<>());
    }
  }

  private final Map<Part, Reach> direct = new HashMap<>();
  private final Map<String, String> superclasses = new HashMap<>();
  private final Map<Part, List<Part>> subtypes = new HashMap<>();
  private final Map<String, List<Part>> lambdasByHost = new HashMap<>();
  private final Set<Slot> usedOutsideStatements = new HashSet<>();

  public synchronized void add(ClassNode type) {
    superclasses.put(type.name, type.superName);
    Reach ofInstances =
        direct.computeIfAbsent(Part.instancesOf(type.name), unused -> Reach.empty());
    ofInstances.classes().add(type.superName);
    ofInstances.classes().addAll(type.interfaces);
    Stream.concat(Stream.of(type.superName), type.interfaces.stream())
        .forEach(
            parent ->
                subtypes
                    .computeIfAbsent(Part.instancesOf(parent), unused -> new ArrayList<>())
                    .add(Part.instancesOf(type.name)));
    for (MethodNode method : type.methods) {
      Part part = new Part(type.name, (method.access & Opcodes.ACC_STATIC) == 0 ? "" : method.name);
      Reach reach = direct.computeIfAbsent(part, unused -> Reach.empty());
      note(method, reach, type.name);
      if (!method.name.startsWith(CellNames.STEP)) {
        usedOutsideStatements.addAll(reach.variables());
      }
    }
  }

  /** The bodies of the lambdas, and the targets of the method references, that a class makes. */
  public synchronized List<Part> lambdasOf(String host) {
    return List.copyOf(lambdasByHost.getOrDefault(host, List.of()));
  }

  /** Whether a method, class or lambda uses a variable. */
  public synchronized boolean isUsedOutsideStatements(Slot variable) {
    return usedOutsideStatements.contains(variable);
  }

  public synchronized boolean has(Part part) {
    return direct.containsKey(part);
  }

  /** How many of some parts use a variable themselves. */
  public synchronized long countUsersOfVariables(Set<Part> parts) {
    return parts.stream()
        .filter(part -> !direct.getOrDefault(part, Reach.empty()).variables().isEmpty())
        .count();
  }

  public Reach reachOf(Collection<Part> start) {
    return reach(start, Map.of());
  }

  /** The same, with the notebook's subtypes of its types, whose instances may come as data. */
  public Reach reachWithSubtypes(Collection<Part> start) {
    return reach(start, subtypes);
  }

  private synchronized Reach reach(Collection<Part> start, Map<Part, List<Part>> more) {
    Reach all = Reach.empty();
    Deque<Part> open = new ArrayDeque<>(start);
    while (!open.isEmpty()) {
      Part part = open.remove();
      String superclass = superclasses.get(part.owner());
      if (superclass == null || !all.parts().add(part)) {
        continue;
      }
      open.add(Part.initializerOf(part.owner()));
      // A static method is called through the subclass that inherits it.
      open.add(new Part(superclass, part.method()));
      Reach next = direct.getOrDefault(part, Reach.empty());
      open.addAll(next.parts());
      open.addAll(more.getOrDefault(part, List.of()));
      all.variables().addAll(next.variables());
      next.classes().stream().filter(all.classes()::add).map(Part::instancesOf).forEach(open::add);
    }
    return all;
  }

  private void note(MethodNode method, Reach reach, String host) {
    Remapper mentions =
        new Remapper(Opcodes.ASM9) {
          @Override
          public String map(String name) {
            reach.classes().add(name);
            return name;
          }
        };
    mentions.mapMethodDesc(method.desc);
    for (AbstractInsnNode instruction : method.instructions) {
      instruction.accept(new MethodRemapper(null, mentions));
      if (instruction instanceof FieldInsnNode field
          && CellNames.isCellClass(field.owner)
          && !field.name.equals("$assertionsDisabled")) {
        reach.variables().add(new Slot(field.owner, field.name));
      } else if (instruction instanceof MethodInsnNode call
          && call.getOpcode() == Opcodes.INVOKESTATIC) {
        reach.parts().add(new Part(call.owner, call.name));
      } else if (instruction instanceof InvokeDynamicInsnNode lambda
          && lambda.bsm.getOwner().endsWith("/LambdaMetafactory")) {
        Part part = Part.of((Handle) lambda.bsmArgs[1]);
        reach.parts().add(part);
        lambdasByHost.computeIfAbsent(host, unused -> new ArrayList<>()).add(part);
      }
    }
  }
}
