package dev.kiln.spark.tasks;

import dev.kiln.spark.shuffle.StableHash;
import java.util.Arrays;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** Makes the types that cells declare fit to be rows, RDD elements and shuffle keys. */
public final class TypeRewriter {
  private static final String SERIALIZABLE = "java/io/Serializable";
  private static final String STABLE_HASH = Type.getInternalName(StableHash.class);
  private static final int HIDDEN = Opcodes.ACC_PRIVATE | Opcodes.ACC_PROTECTED;

  private TypeRewriter() {}

  public static void rewrite(ClassNode type) {
    boolean isRecord = type.superName.equals("java/lang/Record");
    if (isRecord && !type.interfaces.contains(SERIALIZABLE)) {
      type.interfaces.add(SERIALIZABLE);
    }
    // The code that Spark generates for an encoder lies in another package.
    type.access |= Opcodes.ACC_PUBLIC;
    type.innerClasses.stream()
        .filter(inner -> inner.name.startsWith("REPL/"))
        .forEach(inner -> inner.access = opened(inner.access));
    for (MethodNode method : type.methods) {
      if (isRecord && method.name.equals("<init>")) {
        method.access = opened(method.access);
      } else if (method.name.equals("hashCode") && method.desc.equals("()I")) {
        Arrays.stream(method.instructions.toArray())
            .forEach(instruction -> stabilize(method, instruction));
      }
    }
  }

  private static int opened(int access) {
    return (access & ~HIDDEN) | Opcodes.ACC_PUBLIC;
  }

  private static void stabilize(MethodNode method, AbstractInsnNode instruction) {
    if (instruction instanceof InvokeDynamicInsnNode implicit && implicit.name.equals("hashCode")) {
      implicit.bsm =
          new Handle(
              Opcodes.H_INVOKESTATIC, STABLE_HASH, "bootstrap", implicit.bsm.getDesc(), false);
    } else if (instruction instanceof MethodInsnNode call) {
      boolean inObjects = call.owner.equals("java/util/Objects");
      boolean onValue =
          call.getOpcode() == Opcodes.INVOKEVIRTUAL || call.getOpcode() == Opcodes.INVOKEINTERFACE;
      if (inObjects && call.name.equals("hash")) {
        method.instructions.set(
            call, new MethodInsnNode(Opcodes.INVOKESTATIC, STABLE_HASH, "ofAll", call.desc));
      } else if (call.name.equals("hashCode")
          && (inObjects || (onValue && call.desc.equals("()I")))) {
        method.instructions.set(
            call,
            new MethodInsnNode(Opcodes.INVOKESTATIC, STABLE_HASH, "of", "(Ljava/lang/Object;)I"));
      }
    }
  }
}
