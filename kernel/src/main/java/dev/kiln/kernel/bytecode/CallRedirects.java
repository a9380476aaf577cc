package dev.kiln.kernel.bytecode;

import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** Library methods that cell code is made to reach through a stand-in. */
public final class CallRedirects {
  /** A call as its operands see it: an instance method's receiver is the first parameter. */
  private record Call(String owner, String name, String descriptor) {}

  private final Map<Call, String> standIns = new HashMap<>();

  /**
   * Sends calls of {@code owner}'s methods to the public static methods of {@code standIn} that
   * have the same name and erased signature, with the receiver, if any, as first parameter.
   */
  public void add(Class<?> owner, Class<?> standIn) {
    for (var method : standIn.getDeclaredMethods()) {
      if (Modifier.isStatic(method.getModifiers()) && Modifier.isPublic(method.getModifiers())) {
        Call call =
            new Call(
                Type.getInternalName(owner), method.getName(), Type.getMethodDescriptor(method));
        standIns.put(call, Type.getInternalName(standIn));
      }
    }
  }

  void apply(MethodNode method) {
    for (AbstractInsnNode instruction : method.instructions.toArray()) {
      if (instruction instanceof MethodInsnNode call && call.getOpcode() != Opcodes.INVOKESPECIAL) {
        standIn(call.owner, call.name, call.desc, call.getOpcode() == Opcodes.INVOKESTATIC)
            .map(
                to ->
                    new MethodInsnNode(
                        Opcodes.INVOKESTATIC, to.getOwner(), to.getName(), to.getDesc()))
            .ifPresent(replacement -> method.instructions.set(call, replacement));
      } else if (instruction instanceof InvokeDynamicInsnNode lambda
          && lambda.bsm.getName().equals("metafactory")
          && lambda.bsmArgs[1] instanceof Handle target) {
        // A method reference. Serializable ones are left: their target is checked on arrival.
        standIn(
                target.getOwner(),
                target.getName(),
                target.getDesc(),
                target.getTag() == Opcodes.H_INVOKESTATIC)
            .ifPresent(replacement -> lambda.bsmArgs[1] = replacement);
      }
    }
  }

  private Optional<Handle> standIn(String owner, String name, String descriptor, boolean isStatic) {
    String operands = isStatic ? descriptor : "(L" + owner + ";" + descriptor.substring(1);
    return Optional.ofNullable(standIns.get(new Call(owner, name, operands)))
        .map(standIn -> new Handle(Opcodes.H_INVOKESTATIC, standIn, name, operands, false));
  }
}
