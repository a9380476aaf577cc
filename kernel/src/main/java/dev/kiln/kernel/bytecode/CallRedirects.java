package dev.kiln.kernel.bytecode;

import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TypeInsnNode;

/** Library methods and fields that cell code is made to reach through a replacement. */
public final class CallRedirects {
  /** A call as its operands see it: an instance method's receiver is the first parameter. */
  private record Call(String owner, String name, String descriptor) {}

  private final Map<Call, String> replacements = new HashMap<>();
  private final Map<String, String> subclasses = new HashMap<>();

  /**
   * Sends uses of {@code owner}'s members to the public static methods of {@code replacement} that
   * have the same name and erased signature. A receiver is the first parameter. A static field is
   * read by a method with no parameter, and set by one with the value.
   */
  public void add(Class<?> owner, Class<?> replacement) {
    for (var method : replacement.getDeclaredMethods()) {
      if (Modifier.isStatic(method.getModifiers()) && Modifier.isPublic(method.getModifiers())) {
        Call call =
            new Call(
                Type.getInternalName(owner), method.getName(), Type.getMethodDescriptor(method));
        replacements.put(call, Type.getInternalName(replacement));
      }
    }
  }

  /** Has {@code new} make a subclass, which must have the same public constructors. */
  public void addSubclass(Class<?> subclass) {
    subclasses.put(Type.getInternalName(subclass.getSuperclass()), Type.getInternalName(subclass));
  }

  void apply(MethodNode method) {
    // A constructor's call with no "new" before it is that of a superclass.
    int created = 0;
    for (AbstractInsnNode instruction : method.instructions.toArray()) {
      if (instruction instanceof TypeInsnNode creation
          && creation.getOpcode() == Opcodes.NEW
          && subclasses.containsKey(creation.desc)) {
        creation.desc = subclasses.get(creation.desc);
        created++;
      } else if (instruction instanceof MethodInsnNode call
          && created > 0
          && call.name.equals("<init>")
          && subclasses.containsKey(call.owner)) {
        call.owner = subclasses.get(call.owner);
        created--;
      } else if (instruction instanceof InvokeDynamicInsnNode lambda
          && ClassFiles.isLambda(lambda)
          && lambda.bsmArgs[1] instanceof Handle target) {
        // A method reference.
        replacementOf(
                target.getOwner(),
                target.getName(),
                target.getDesc(),
                target.getTag() == Opcodes.H_INVOKESTATIC)
            .ifPresent(replacement -> retarget(lambda, replacement));
      } else {
        replacementOf(instruction)
            .map(
                to ->
                    new MethodInsnNode(
                        Opcodes.INVOKESTATIC, to.getOwner(), to.getName(), to.getDesc()))
            .ifPresent(call -> method.instructions.set(instruction, call));
      }
    }
  }

  /**
   * A receiver that a method reference captures must have exactly the type of the static method's
   * parameter.
   */
  public static void retarget(InvokeDynamicInsnNode reference, Handle staticMethod) {
    Type[] captured =
        Arrays.copyOf(
            Type.getArgumentTypes(staticMethod.getDesc()), Type.getArgumentCount(reference.desc));
    reference.desc = Type.getMethodDescriptor(Type.getReturnType(reference.desc), captured);
    reference.bsmArgs[1] = staticMethod;
  }

  private Optional<Handle> replacementOf(AbstractInsnNode instruction) {
    int opcode = instruction.getOpcode();
    if (instruction instanceof MethodInsnNode call && opcode != Opcodes.INVOKESPECIAL) {
      return replacementOf(call.owner, call.name, call.desc, opcode == Opcodes.INVOKESTATIC);
    }
    if (instruction instanceof FieldInsnNode field
        && (opcode == Opcodes.GETSTATIC || opcode == Opcodes.PUTSTATIC)) {
      return replacementOf(
          field.owner,
          field.name,
          opcode == Opcodes.GETSTATIC ? "()" + field.desc : "(" + field.desc + ")V",
          true);
    }
    return Optional.empty();
  }

  private Optional<Handle> replacementOf(
      String owner, String name, String descriptor, boolean isStatic) {
    String operands = isStatic ? descriptor : "(L" + owner + ";" + descriptor.substring(1);
    return Optional.ofNullable(replacements.get(new Call(owner, name, operands)))
        .map(replacement -> new Handle(Opcodes.H_INVOKESTATIC, replacement, name, operands, false));
  }
}
