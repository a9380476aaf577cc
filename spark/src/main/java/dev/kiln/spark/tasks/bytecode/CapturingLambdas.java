package dev.kiln.spark.tasks.bytecode;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.kiln.kernel.bytecode.ClassFiles;
import dev.kiln.spark.tasks.Closure;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FrameNode;
import org.objectweb.asm.tree.IincInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.VarInsnNode;

/**
 * Gives each lambda that reads variables a twin which captures them, as it would local variables. A
 * task runs the twin, and so needn't look a value up for each row. See {@link Closure}.
 */
final class CapturingLambdas {
  private static final int ACCESS =
      Opcodes.ACC_PRIVATE | Opcodes.ACC_STATIC | Opcodes.ACC_SYNTHETIC;

  private CapturingLambdas() {}

  /** For a class whose reads of variables have become calls of readers. */
  static void add(ClassNode type) {
    Map<String, MethodNode> bodies =
        type.methods.stream()
            .filter(
                method ->
                    method.name.startsWith("lambda$")
                        && ClassFiles.has(method.access, Opcodes.ACC_STATIC))
            .collect(
                Collectors.toMap(method -> method.name, method -> method, (one, other) -> one));
    for (AbstractInsnNode instruction :
        type.methods.stream()
            .flatMap(method -> Arrays.stream(method.instructions.toArray()))
            .toList()) {
      if (instruction instanceof InvokeDynamicInsnNode site
          && site.bsm.getName().equals("altMetafactory")
          && site.bsmArgs[1] instanceof Handle target
          && bodies.containsKey(target.getName())) {
        addTwin(type, site, requireNonNull(bodies.remove(target.getName())));
      }
    }
  }

  private static void addTwin(ClassNode type, InvokeDynamicInsnNode site, MethodNode body) {
    Map<String, Type> variables = new LinkedHashMap<>();
    Arrays.stream(body.instructions.toArray())
        .flatMap(CapturingLambdas::asRead)
        .forEach(read -> variables.put(read.name, Type.getReturnType(read.desc)));
    if (variables.isEmpty()) {
      return;
    }
    String parameters =
        variables.values().stream().map(Type::getDescriptor).collect(joining("", "(", ""));
    MethodNode twin =
        new MethodNode(
            ACCESS, body.name + "$twin", parameters + body.desc.substring(1), null, null);
    body.instructions.resetLabels();
    body.accept(twin);
    body.instructions.resetLabels();
    takeAsParameters(twin, variables);

    String ids =
        variables.keySet().stream()
            .map(name -> name.substring(FieldRewriter.VARIABLE_READER.length()))
            .collect(joining("$"));
    MethodNode factory =
        new MethodNode(
            ACCESS,
            Closure.twinFactoryOf(body.name) + ids,
            parameters + site.desc.substring(1),
            null,
            null);
    GeneratorAdapter code = new GeneratorAdapter(factory, ACCESS, factory.name, factory.desc);
    Object[] arguments = site.bsmArgs.clone();
    arguments[1] =
        new Handle(
            Opcodes.H_INVOKESTATIC,
            type.name,
            twin.name,
            twin.desc,
            ClassFiles.has(type.access, Opcodes.ACC_INTERFACE));
    code.loadArgs();
    code.invokeDynamic(site.name, factory.desc, site.bsm, arguments);
    code.returnValue();
    type.methods.addAll(List.of(twin, factory));
  }

  /** The variables come first, and all other locals move up. */
  private static void takeAsParameters(MethodNode twin, Map<String, Type> variables) {
    Map<String, Integer> slots = new HashMap<>();
    int shift = 0;
    for (Map.Entry<String, Type> variable : variables.entrySet()) {
      slots.put(variable.getKey(), shift);
      shift += variable.getValue().getSize();
    }
    twin.localVariables = null;
    twin.parameters = null;
    twin.visibleLocalVariableAnnotations = null;
    twin.invisibleLocalVariableAnnotations = null;
    for (AbstractInsnNode instruction : twin.instructions.toArray()) {
      if (instruction instanceof VarInsnNode use) {
        use.var += shift;
      } else if (instruction instanceof IincInsnNode increment) {
        increment.var += shift;
      } else if (instruction instanceof FrameNode frame && frame.type == Opcodes.F_FULL) {
        frame.local.addAll(0, variables.values().stream().map(CapturingLambdas::inFrame).toList());
      }
      asRead(instruction)
          .forEach(
              read ->
                  twin.instructions.set(
                      read,
                      new VarInsnNode(
                          Type.getReturnType(read.desc).getOpcode(Opcodes.ILOAD),
                          requireNonNull(slots.get(read.name)))));
    }
  }

  private static Object inFrame(Type type) {
    return switch (type.getSort()) {
      case Type.OBJECT, Type.ARRAY -> type.getInternalName();
      case Type.LONG -> Opcodes.LONG;
      case Type.DOUBLE -> Opcodes.DOUBLE;
      case Type.FLOAT -> Opcodes.FLOAT;
      default -> Opcodes.INTEGER;
    };
  }

  private static Stream<MethodInsnNode> asRead(AbstractInsnNode instruction) {
    return instruction instanceof MethodInsnNode call
            && call.name.startsWith(FieldRewriter.VARIABLE_READER)
        ? Stream.of(call)
        : Stream.empty();
  }
}
